#pragma once

namespace jx {

/// Each kind of bar has a pattern or an outline of its own, and each series a shape, so that
/// nothing is told by colour alone.
constexpr const char* kStyleSheet = R"css(
:root { color-scheme: light dark; --page: #fff; --card: #f4f6f8; --ink: #1b2026; --soft: #55606c;
  --rule: #8b95a1; --grid: #dde2e7; --bad: #b3261e; --cpu: #9ec5f0; --cpu-edge: #1f62ad;
  --gpu: #a5dcb9; --gpu-edge: #1b7443; --wait: #ffe9c7; --wait-edge: #c26a00; --copy: #e5d4f7;
  --copy-edge: #7443b0; --s0: #0b6bbf; --s1: #c85200; --s2: #00845f; --s3: #b2478c; --s4: #7a5cd0;
  --s5: #8a7000; --s6: #0f8ea3; --s7: #444; }
@media (prefers-color-scheme: dark) { :root { --page: #14181d; --card: #1f252c; --ink: #e7ebef;
  --soft: #a3aeba; --rule: #76818d; --grid: #323a44; --bad: #ff8f87; --cpu: #244c7a;
  --cpu-edge: #7db4f2; --gpu: #1e5738; --gpu-edge: #6fcf97; --wait: #43300f; --wait-edge: #eda43a;
  --copy: #3f2c5a; --copy-edge: #bf9bef; --s0: #6cb2f5; --s1: #ff9a57; --s2: #4fd1a5; --s3: #f08cc8;
  --s4: #b3a0f7; --s5: #dcc44c; --s6: #5fd4e6; --s7: #ccc; } }
* { box-sizing: border-box; }
body { --paper: var(--page); margin: 0 auto; padding: 16px; max-width: 920px; background: var(--page); color: var(--ink);
  font: 16px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { font-size: 1rem; margin: 0 0 12px; color: var(--soft); }
h2 { font-size: 1.3rem; margin: 40px 0 12px; padding-top: 16px; border-top: 1px solid var(--rule); }
h3 { font-size: 1.05rem; margin: 0; }
h4 { font-size: .85rem; margin: 10px 0 0; color: var(--soft); }
p { margin: 8px 0; }
.answer { --paper: var(--card); background: var(--card); border-left: 4px solid var(--cpu-edge); padding: 6px 16px; }
.strong { font-weight: 600; }
.bad { font-weight: 600; color: var(--bad); }
.indented { margin-left: 16px; }
pre { margin: 8px 0; padding: 8px 12px; border: 1px solid var(--grid); overflow-x: auto;
  font: .85rem/1.45 ui-monospace, monospace; }
dl { display: grid; grid-template-columns: fit-content(35%) 1fr; gap: 2px 14px; margin: 8px 0; }
dt { font-weight: 600; } dd { margin: 0; }
/* A shadow at the right says that there is more, and the cover over it scrolls with the table. */
.scroll { overflow-x: auto; margin: 24px 0 8px;
  background: linear-gradient(to left, var(--paper) 60%, transparent) right / 30px 100% no-repeat local,
    linear-gradient(to left, var(--rule), transparent) right / 12px 100% no-repeat scroll; }
table { border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums; }
th, td { padding: 4px 14px 4px 0; text-align: right; white-space: nowrap; vertical-align: top;
  border-bottom: 1px solid var(--grid); }
th { border-color: var(--rule); }
.left, .note { text-align: left; }
.answer td.left { white-space: pre; }
.note { white-space: normal; min-width: 16em; color: var(--soft); }
figure { margin: 28px 0; break-inside: avoid; }
figcaption, .keys { font-size: .85rem; color: var(--soft); }
.keys { display: flex; flex-wrap: wrap; gap: 0 16px; margin: 2px 0 4px; }
.keys svg { margin-right: 5px; vertical-align: -1px; }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(300px, 100%), 1fr));
  gap: 0 24px; }
.chart { display: block; font-size: 12px; }
.free { overflow: visible; }
text { fill: var(--ink); }
.name { font-size: 13px; font-weight: 600; }
.soft { fill: var(--soft); font-size: 12px; font-weight: 400; }
.middle { text-anchor: middle; } .end { text-anchor: end; }
.on-bar { paint-order: stroke; stroke: var(--page); stroke-width: 4px; stroke-linejoin: round;
  pointer-events: none; }
.track { fill: var(--card); }
.cpu { fill: var(--cpu); stroke: var(--cpu-edge); }
.gpu { fill: var(--gpu); stroke: var(--gpu-edge); }
.wait { fill: url(#hatch); stroke: var(--wait-edge); }
.copy { fill: url(#dots); stroke: var(--copy-edge); }
.asleep, .range { fill: var(--page); stroke: var(--rule); }
.asleep { stroke-dasharray: 3 2; }
.usual { fill: var(--cpu-edge); } .longest { fill: var(--wait-edge); }
.usual, .longest { shape-rendering: crispEdges; }
.faint-line { opacity: .5; }
.listing { width: 100%; }
.listing .code { width: 100%; text-align: left; white-space: normal; font-family: ui-monospace, monospace; }
.listing b { color: var(--soft); }
.of-cpu { --bar: var(--cpu); } .of-gpu { --bar: var(--gpu); }
.of-cpu, .of-gpu { background: linear-gradient(to right, var(--bar) var(--share), transparent 0) content-box; }
.naive { fill: var(--page); stroke: var(--wait-edge); }
.true { fill: var(--gpu-edge); stroke: var(--gpu-edge); }
.faint { opacity: .45; stroke: none; }
.area { fill: var(--cpu-edge); opacity: .65; }
.rule { stroke: var(--rule); } .grid { stroke: var(--grid); } .ink { stroke: var(--ink); }
.thick { stroke-width: 2.5; }
.point { fill: var(--ink); stroke: var(--page); }
.hollow { fill: var(--page); stroke: var(--ink); }
path.series { fill: currentColor; }
line.series { stroke: currentColor; stroke-width: 1.5; }
.s0 { color: var(--s0); } .s1 { color: var(--s1); } .s2 { color: var(--s2); }
.s3 { color: var(--s3); } .s4 { color: var(--s4); } .s5 { color: var(--s5); }
.s6 { color: var(--s6); } .s7 { color: var(--s7); }
@media (max-width: 480px) { body { padding: 12px; font-size: 15px; } .answer { padding: 4px 10px; }
  table { font-size: .78rem; } th, td { padding-right: 8px; } .indented { margin-left: 0; }
  .answer td.left { white-space: pre-wrap; min-width: 12em; } .answer th { white-space: normal; } }
)css";

constexpr const char* kPatterns = R"svg(
<svg width="0" height="0" aria-hidden="true" style="position: absolute"><defs>
<pattern id="hatch" width="7" height="7" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
<rect width="7" height="7" style="fill: var(--wait)"/>
<rect width="1.5" height="7" style="fill: var(--wait-edge)"/></pattern>
<pattern id="dots" width="6" height="6" patternUnits="userSpaceOnUse">
<rect width="6" height="6" style="fill: var(--copy)"/>
<circle cx="3" cy="3" r="1" style="fill: var(--copy-edge)"/></pattern>
</defs></svg>
)svg";

}  // namespace jx
