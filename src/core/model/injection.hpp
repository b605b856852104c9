#pragma once

namespace jx::injection {

// How we and the injected library talk: variables one way, files in a folder the other.

constexpr const char* kFolderVariable = "JETSON_XFER_TRACE_FOLDER";
constexpr const char* kCuptiVariable = "JETSON_XFER_CUPTI";
/// If set, the library attaches as it is preloaded, and does not wait for the driver to call it.
constexpr const char* kEarlyVariable = "JETSON_XFER_ATTACH_EARLY";
/// If set, the library stands in front of the driver, and leaves CUPTI alone.
constexpr const char* kProxyVariable = "JETSON_XFER_PROXY";
/// If set, the library checks and does not trace. Its value holds any of the letters below.
constexpr const char* kCheckVariable = "JETSON_XFER_CHECK";
constexpr char kExclusiveManaged = 'm';      ///< Apply the rules of concurrentManagedAccess 0.
constexpr char kDenyConcurrentAccess = 'd';  ///< Tell the program that it is 0.
constexpr char kSerialize = 's';
constexpr char kCountFrames = 'f';  ///< Give each call that may block its site.
constexpr char kNoSizeQueries = 'n';
constexpr char kLeavePinnedOpen = 'p';  ///< The GPU cannot use such a page while it is protected.
constexpr char kLeaveManagedOpen = 'u';

/// If set, it names a file with a TurnTable, and the program takes turns with another.
constexpr const char* kTurnsVariable = "JETSON_XFER_TURNS";

/// Followed by a unique suffix: one file of records for each process that used CUDA.
constexpr const char* kRecordsPrefix = "records-";

/// It holds a ProcessTable.
constexpr const char* kProcessTable = "processes";

// Each of these files says something by being there.
constexpr const char* kLoaded = "loaded";
constexpr const char* kNeverCalled = "never-called";  ///< CUDA was used, and we were not attached.
constexpr const char* kNoCupti = "no-cupti";          ///< Holds the loader's message.
constexpr const char* kBypassed = "bypassed";  ///< Holds why calls can have gone round the proxy.
constexpr const char* kOwnProfiler = "own-profiler";    ///< The program wanted CUPTI too.
constexpr const char* kSanitized = "sanitized";         ///< Holds the name of a program with ASan.
constexpr const char* kCuptiRefused = "cupti-refused";  ///< Holds the CUptiResult, and its name.

}  // namespace jx::injection
