// The colour scheme: the system's, unless the reader has chosen the other one.

const KEY = 'berth.theme';
const system = matchMedia('(prefers-color-scheme: dark)');
const button = document.getElementById('theme');

// It is read once for each change, since a read in between can swallow the event.
let dark = system.matches;

const systemScheme = () => (dark ? 'dark' : 'light');
export const scheme = () => localStorage.getItem(KEY) ?? systemScheme();
const other = () => (scheme() === 'dark' ? 'light' : 'dark');

function apply() {
  document.documentElement.dataset.theme = scheme();
  button.title = button.ariaLabel = `Switch to the ${other()} scheme`;
  dispatchEvent(new Event('scheme'));
}

button.addEventListener('click', () => {
  // Choosing what the system has goes back to following it.
  if (other() === systemScheme()) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, other());
  apply();
});
system.addEventListener('change', ({ matches }) => {
  dark = matches;
  apply();
});
apply();
