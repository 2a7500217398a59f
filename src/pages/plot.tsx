import type { VNode } from "preact";
import type { Tone } from "./layout.js";

export interface Point {
  x: number;
  y: number;
  interval?: readonly [number, number];
}

export interface Series {
  label: string;
  points: readonly Point[];
  /** By default, the next of five colours. */
  tone?: Tone;
}

interface PlotProps {
  title: string;
  /** What x counts: `round`, `step`. */
  xLabel: string;
  series: readonly Series[];
  /** Values that the y axis must reach, such as `[0, 1]`. It always covers the data. */
  covers?: readonly number[];
  format?: (y: number) => string;
}

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [440, 230, 58, 420, 10, 190];
const TONES: readonly Tone[] = ["info", "warn", "good", "bad", "plain"];
/** A longer line has no dots, which would hide it. */
const MOST_DOTS = 40;

const tidy = (value: number): number => Number(value.toPrecision(12));

/** Short enough for the margin, however small or large. */
const brief = (value: number): string => (String(value).length > 6 ? value.toExponential() : String(value));

/** Round values at even steps, from at or below the least value to at or above the greatest. */
export function ticks(values: readonly number[], leastStep = 0): number[] {
  const low = values.reduce((a, b) => Math.min(a, b), values[0] ?? 0);
  const high = values.reduce((a, b) => Math.max(a, b), low);
  const rough = Math.max((high - low || Math.abs(high) || 1) / 5, leastStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.floor(tidy(low / step));
  const last = Math.max(first + 1, Math.ceil(tidy(high / step)));
  return Array.from({ length: last - first + 1 }, (_, at) => tidy((first + at) * step));
}

function scale(marks: readonly number[], from: number, to: number): (value: number) => number {
  const [low = 0, high = 1] = [marks[0], marks.at(-1)];
  return (value) => Number((from + ((value - low) / (high - low)) * (to - from)).toFixed(1));
}

/** Lines over whole-numbered x, each with a band for its intervals. Put several in a `div.split`. */
export function Plot({ title, xLabel, series, covers = [], format = brief }: PlotProps): VNode {
  const lines = series.map(({ label, points, tone }, at) => ({
    label,
    tone: tone ?? TONES[at % TONES.length],
    points: points.filter(({ x, y, interval = [] }) => [x, y, ...interval].every(Number.isFinite)),
  }));
  const all = lines.flatMap(({ points }) => points);
  const across = ticks(
    all.map(({ x }) => x),
    1,
  );
  const up = ticks([...covers, ...all.flatMap(({ y, interval = [] }) => [y, ...interval])]);
  const [x, y] = [scale(across, LEFT, RIGHT), scale(up, BOTTOM, TOP)];
  const edge = (points: readonly Point[], side?: 0 | 1): string =>
    points
      .map((point) => `${x(point.x)},${y(side === undefined ? point.y : (point.interval?.[side] ?? point.y))}`)
      .join(" ");
  return (
    <figure class="card plot">
      <h3>{title}</h3>
      <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label={`${title}, by ${xLabel}`}>
        {up.map((mark) => (
          <g>
            <line x1={LEFT} x2={RIGHT} y1={y(mark)} y2={y(mark)} />
            <text x={LEFT - 8} y={y(mark) + 4} text-anchor="end">
              {format(mark)}
            </text>
          </g>
        ))}
        {across.map((mark) => (
          <text x={x(mark)} y={BOTTOM + 18} text-anchor="middle">
            {mark}
          </text>
        ))}
        <text x={(LEFT + RIGHT) / 2} y={HEIGHT - 4} text-anchor="middle">
          {xLabel}
        </text>
        {lines.map(({ label, tone, points }) => (
          <g class={tone}>
            {points.some(({ interval }) => interval) && (
              <polygon points={`${edge(points, 1)} ${edge(points.toReversed(), 0)}`} />
            )}
            <polyline points={edge(points)} />
            {points.length <= MOST_DOTS &&
              points.map((point) => (
                <circle cx={x(point.x)} cy={y(point.y)} r="3.5">
                  <title>{`${label}, ${xLabel} ${point.x}: ${format(Number(point.y.toPrecision(3)))}`}</title>
                </circle>
              ))}
          </g>
        ))}
      </svg>
      {lines.length > 1 && (
        <figcaption class="key">
          {lines.map(({ label, tone }) => (
            <span>
              <span class={`swatch ${tone}`} /> {label}
            </span>
          ))}
        </figcaption>
      )}
    </figure>
  );
}
