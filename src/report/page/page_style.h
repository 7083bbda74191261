#pragma once

namespace croupier::report {

inline constexpr char kPageStyle[] = R"css(
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --ink: #1b2430; --faint: #5d6878; --line: #dde1e7;
        --bar: #3b76c4; --pale: #dbe7f7; --warn: #b8430f; --warn-pale: #fdf0e7; --code: #f1f3f6 }
@media (prefers-color-scheme: dark) {
  :root { --page: #14181e; --card: #1d232b; --ink: #e4e8ee; --faint: #9aa5b4; --line: #343d49;
          --bar: #6ea3ea; --pale: #273b57; --warn: #ff9a62; --warn-pale: #3a281d; --code: #14181e }
}
* { box-sizing: border-box }
body { margin: 0 auto; max-width: 1140px; padding: 24px 20px 60px; background: var(--page); color: var(--ink);
       font: 14px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { margin: 0; font-size: 24px }
h2 { margin: 28px 0 8px; font-size: 17px }
h3 { margin: 0 0 4px; font-size: 15px }
p, ul { margin: 6px 0 }
a { color: var(--bar) }
nav a { margin-right: 14px; white-space: nowrap; display: inline-block }
.faint { color: var(--faint); fill: var(--faint) }
h3 .faint { margin-left: 8px; font-weight: normal; font-size: 14px }
.tiles { display: flex; flex-wrap: wrap; gap: 8px; margin: 12px 0 }
.tiles div { flex: 1 0 110px; margin: 0; padding: 8px 12px }
.tiles b { display: block; font-size: 17px }
.card { margin-bottom: 10px; padding: 14px 16px; border: 1px solid var(--line); border-radius: 8px;
        background: var(--card); overflow-x: auto }
.finding { border-left: 4px solid var(--warn) }
.partial { border-color: var(--warn); background: var(--warn-pale) }
pre { margin: 6px 0; padding: 8px 10px; border-radius: 6px; background: var(--code); font-size: 12.5px;
      white-space: pre-wrap; max-height: 24em; overflow-y: auto }
.finding pre { user-select: all }
table { width: 100%; border-collapse: collapse }
th { color: var(--faint); font-weight: normal; text-align: left; white-space: nowrap }
th, td { padding: 4px 14px 4px 0; vertical-align: top }
td { border-top: 1px solid var(--line) }
td:first-child, .figure { white-space: nowrap }
.share { min-width: 90px; padding: 0 4px; white-space: nowrap;
         background: linear-gradient(to right, var(--pale) var(--share), transparent 0) }
.figures { display: flex; flex-wrap: wrap; gap: 4px 28px }
figure { margin: 0; width: 316px }
figure p { margin: 0; font-size: 12.5px }
svg { display: block; font-size: 12px; fill: var(--ink) }
svg text { pointer-events: none }
.strong { font-weight: 600 }
.middle { text-anchor: middle }
.end { text-anchor: end }
.warning { fill: var(--warn); font-size: 11px }
.node { fill: var(--card); stroke: var(--faint); rx: 6px }
.flagged { fill: var(--warn-pale); stroke: var(--warn) }
.edge { fill: none; stroke: var(--bar); stroke-width: 1.5 }
.broadcast { stroke-dasharray: 5 3 }
.grid { stroke: var(--line) }
.span { fill: var(--pale); opacity: .5 }
.bar, .band { fill: var(--bar) }
.band { stroke: var(--bar) }
.slowest { fill: var(--warn) }
)css";

}  // namespace croupier::report
