// Amounts as people read them. The API gives them in base units.

const SIZES = ['MiB', 'GiB', 'TiB', 'PiB', 'EiB'];
const KNOWN = new Map([['cpus', 'CPUs'], ['mem', 'Memory'], ['gpus', 'GPUs'], ['disk', 'Disk']]);
const [exact, short, whole] = [3, 1, 0].map((digits) => new Intl.NumberFormat('en', { maximumFractionDigits: digits }));

let declared = new Map();

// declare takes the units of custom resources from a cluster's config.
export function declare(config) {
  declared = new Map(config.resource_types?.map((type) => [type.name, type.unit]));
}

export const count = (n) => whole.format(n);
export const counted = (n, noun) => `${count(n)} ${noun}${n === 1 ? '' : 's'}`;
export const title = (resource) => KNOWN.get(resource) ?? resource;

// percent keeps 0% and 100% for what is exactly empty or full.
export function percent(share) {
  const rounded = Math.round(share * 100);
  if (rounded === 0 && share > 0) return '<1%';
  return `${rounded === 100 && share < 1 ? 99 : count(rounded)}%`;
}

// ordered puts the standard resources first.
export function ordered(resources) {
  const names = new Set(resources);
  return [...[...KNOWN.keys()].filter((name) => names.delete(name)), ...[...names].sort()];
}

export function amount(resource, value) {
  if (resource !== 'mem' && resource !== 'disk') {
    const unit = !KNOWN.has(resource) && declared.get(resource);
    return (value < 100 ? exact : value < 1000 ? short : whole).format(value) + (unit ? ` ${unit}` : '');
  }
  let step = 0;
  for (; value >= 1024 && step < SIZES.length - 1; step++) value /= 1024;
  return value ? `${short.format(value)} ${SIZES[step]}` : '0';
}

export const size = (mebibytes) => amount('disk', mebibytes);

// fraction is "3 of 8 GiB", with the unit once if both have the same.
export function fraction(resource, part, all) {
  const [first, second] = [amount(resource, part), amount(resource, all)];
  const [number, unit] = first.split(' ');
  return `${unit === second.split(' ')[1] ? number : first} of ${second}`;
}

// amounts is "4 cpus · 16 GiB mem".
export function amounts(values) {
  return ordered(Object.keys(values)).map((name) => `${amount(name, values[name])} ${name}`.replaceAll(' ', '\u00a0')).join(' · ');
}

export const time = (text) => new Date(text).toLocaleString([], { dateStyle: 'medium', timeStyle: 'medium' });
