#pragma once

#include <optional>
#include <vector>

namespace jx {

/// The tests below keep their error rates if they are made after every pair up to this many.
constexpr int kMostPairs = 30;
constexpr int kFewestPairs = 3;

/// How a figure differs within pairs of processes, of which more are started until it is clear.
/// Changes are logarithms of new over base. Each look is a t-test at one level, which is low enough
/// that all the looks together err as seldom as Change's single one (Pocock's design).
class PairedChange {
 public:
  /// Both figures are positive. A pair that was measured twice as precisely in variance has twice
  /// the weight.
  void add(double base, double now, double weight = 1);

  /// Says that no pair will follow, so this look may take the risk that was kept for later ones.
  void make_last_look() { is_last_look_ = true; }

  int pairs() const { return static_cast<int>(pairs_.size()); }

  /// These need one pair. The first two are geometric means.
  double base() const;
  double now() const;
  double estimate() const;

  // The next needs two pairs, and the rest kFewestPairs.

  /// The standard deviation between processes, were it the same on both sides.
  double noise() const;

  /// Four times in five, the true change is between these at every look.
  double low() const;
  double high() const;

  /// If the true change is `limit`, this ever holds one time in 20. `rivals` figures share that
  /// risk.
  bool is_surely_above(double limit, int rivals) const;

  /// How many would tell the estimate from `limit` four times in five, if kMostPairs would.
  std::optional<int> pairs_to_decide(double limit, int rivals) const;

 private:
  struct Pair {
    double base;
    double change;
    double weight;
  };

  template <class Figure>
  double weighted_mean(Figure figure) const;
  double standard_error(int with_pairs) const;
  double level_now(double usual, double in_all) const;

  std::vector<Pair> pairs_;
  bool is_last_look_ = false;
};

}  // namespace jx
