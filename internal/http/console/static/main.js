// Shows the view that the address names, and keeps it live.
//
// A view is a function of the route and a signal that ends with it. It returns its element, and `refresh` if it
// follows the cluster or `load` if it reads once. `events` narrows the changes that it is refreshed for.

import { get, Problem, token, unless } from './api.js';
import { h, patch } from './dom.js';
import { follow } from './live.js';
import { empty, page } from './parts.js';
import { cluster, current, href } from './route.js';
import { declare } from './units.js';
import { drain, drains } from './views/drains.js';
import { fleet } from './views/fleet.js';
import { node } from './views/node.js';
import { queues } from './views/queues.js';
import { reference } from './views/reference.js';
import { request, waiting } from './views/requests.js';
import { orphans, service, services } from './views/services.js';
import { signIn } from './views/signin.js';
import { volumes } from './views/volumes.js';
import { whatIf } from './views/whatif.js';

// Each section has a list, and perhaps a view of one thing that is addressed as #/items/id.
const SECTIONS = [
  { path: 'fleet', name: 'Fleet', list: fleet, items: 'nodes', item: node },
  { path: 'queues', name: 'Queues', list: queues },
  { path: 'waiting', name: 'Waiting', list: waiting, items: 'requests', item: request },
  { path: 'services', name: 'Services', list: services, items: 'services', item: service },
  { path: 'volumes', name: 'Volumes', list: volumes },
  { path: 'orphans', name: 'Orphans', list: orphans },
  { path: 'drains', name: 'Drains', list: drains, items: 'drains', item: drain },
  { path: 'what-if', name: 'What if', list: whatIf, items: 'what-if', item: whatIf },
  { path: 'api', name: 'API', list: reference, items: 'api', item: reference },
];

const $ = (id) => document.getElementById(id);
const main = document.querySelector('main');
const visited = new Set(['default']);
let view;
let shown = new AbortController();
let following = new AbortController();
let paused = false;

const sectionOf = (route) => SECTIONS.find(({ path, items }) => route.section === path || route.section === items);
const unknown = () => ({ element: page({ heading: 'No such page' }, empty('The console has nothing at this address')) });

function show(make) {
  shown.abort();
  shown = new AbortController();
  view = make({ ...current(), signal: shown.signal, refused: askForToken });
  $('view').replaceChildren(view.element);
  patch($('notice'));
  document.title = `${main.querySelector('h1').textContent} · Berth`;
  main.dataset.state = view.refresh || view.load ? 'loading' : 'ready';
  $('sign-out').hidden = !token.get();
  const { signal } = shown;
  view.load?.(signal).then(() => null, (error) => error).then((error) => signal.aborted || report(error));
  resume();
}

const offerClusters = () => patch($('clusters'), [...visited].sort().map((value) => h('option', { value })));

function navigate() {
  const route = current();
  const section = sectionOf(route);
  visited.add(cluster() || 'default');
  $('cluster').elements.cluster.value = cluster();
  offerClusters();
  patch($('sections'), SECTIONS.map((s) => h('a', { href: href(s.path), 'aria-current': s === section && 'page' }, s.name)));
  show((route.id ? section?.item : section?.list) ?? unknown);
}

// enter also moves the focus, as loading a page would.
function enter() {
  navigate();
  scrollTo(0, 0);
  main.querySelector('h1').focus({ preventScroll: true });
}

function askForToken() {
  const refused = Boolean(token.get());
  token.forget();
  show(() => signIn(refused, enter));
  main.querySelector('input').focus();
}

// resume follows the cluster while the tab is in sight. While paused, a new view is still read once.
function resume() {
  following.abort();
  following = new AbortController();
  showLive();
  if (!view.refresh || document.hidden || (paused && main.dataset.state !== 'loading')) return;
  const { refresh, events } = view;
  let config;
  follow(async (signal) => {
    // A token that is limited to a service may not read the config, and does without its units.
    config ??= await get('config', {}, signal).catch(unless(403)) ?? {};
    declare(config);
    await refresh(signal);
  }, { events, report, signal: following.signal });
}

function report(error) {
  if (error?.status === 401) return askForToken();
  if (error && !(error instanceof Problem)) reportError(error);
  const passing = error && (!error.status || error.status === 429 || error.status >= 500);
  // What was read before stays in sight through an outage.
  const kept = passing && ['ready', 'stale'].includes(main.dataset.state);
  main.dataset.state = !error ? 'ready' : kept ? 'stale' : 'failed';
  patch($('notice'), error && h('p.notice',
    h('strong', error.status === 0 ? 'Disconnected' : error.status === 403 ? 'Not allowed' : error.status === 404 ? 'Not found' : 'Could not load'),
    h('span', error.message),
    passing && view.refresh && !paused && h('span', kept ? 'Showing the last answer, and trying again.' : 'Trying again.')));
  if (paused) following.abort();
  showLive();
}

function showLive() {
  const state = paused ? 'Paused' : ['stale', 'failed'].includes(main.dataset.state) ? 'Retrying' : 'Live';
  $('live').hidden = !view.refresh;
  $('live').dataset.state = state;
  patch($('live'), state);
}

$('skip').addEventListener('click', () => main.querySelector('h1').focus());
$('live').addEventListener('click', () => {
  paused = !paused;
  resume();
});
$('sign-out').addEventListener('click', () => {
  token.forget();
  enter();
});
// The names are only suggestions, so a caller that may not list them still has those that it has visited.
$('cluster').addEventListener('focusin', async () => {
  const { clusters } = await get('clusters', {}, shown.signal).catch(() => ({ clusters: [] }));
  for (const { name } of clusters) visited.add(name);
  offerClusters();
});
$('cluster').addEventListener('submit', (event) => {
  event.preventDefault();
  location.hash = href(sectionOf(current())?.path ?? 'fleet', '', { cluster: event.target.elements.cluster.value.trim() });
});
addEventListener('keydown', (event) => {
  const filter = main.querySelector('input[type=search]');
  if (event.key !== '/' || !filter || event.target.matches('input, textarea, select')) return;
  event.preventDefault();
  filter.focus();
});
addEventListener('hashchange', enter);
document.addEventListener('visibilitychange', resume);
navigate();
