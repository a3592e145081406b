// Numbers as text. One that is rounded keeps its zeros, and has a ≈ if it could pass for a round one.

const DIGITS = 3;
const whole = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${whole(number)} ${noun}${String(number) === "1" ? "" : "s"}`;

function decimal(number) {
  if (typeof number !== "number") return number ?? "–";
  if (Number.isInteger(number)) return whole(number);
  if (Math.abs(number) < 1e-4) return number.toExponential(1);
  if (Number(number.toFixed(2)) === number) return whole(number);
  const places = Math.max(1, DIGITS - 1 - Math.floor(Math.log10(Math.abs(number))));
  const isExact = Math.abs(Number(number.toFixed(places)) / number - 1) < 1e-12;
  const text = number.toLocaleString("en", { minimumFractionDigits: isExact ? 0 : places, maximumFractionDigits: places });
  return !isExact && text.endsWith("0") ? `≈${text}` : text;
}

function percent(share) {
  if (typeof share !== "number") return decimal(share);
  return share >= 0.9995 && share < 1 ? ">99.9%" : `${decimal(share * 100)}%`;
}

// A p may be too small for a number, but its logarithm is not.
const chance = (p, log) => (p > 0 || typeof log !== "number" ? decimal(p) : `<1e${Math.ceil(log)}`);

function bytes(size) {
  const units = ["bytes", "kB", "MB", "GB", "TB", "PB"];
  const power = Math.min(units.length - 1, Math.floor(Math.log10(size || 1) / 3));
  return `${whole(Number((size / 1000 ** power).toPrecision(2)))} ${units[power]}`;
}
