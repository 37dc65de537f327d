// The fleet's totals, and the heat map with its controls.

import { h, patch } from '../dom.js';
import { heatMap, legend } from '../map/heatmap.js';
import { grouped, matching, readFleet, shares, total } from '../map/model.js';
import { badge, empty, field, input, meter, options, page, tile, usageTile, words } from '../parts.js';
import { cluster, href, remember, search } from '../route.js';
import { count, counted, fraction, percent, title } from '../units.js';

const GROUPS = [['zone', 'Zone'], ['partition', 'Partition'], ['rack', 'Rack'], ['state', 'State']];
const UNLABELLED = { zone: 'No zone', partition: 'Default partition', rack: 'No rack' };

export function fleet({ query, signal }) {
  const controls = {
    resource: h('select', { name: 'resource' }),
    group: h('select', { name: 'group' }, options(GROUPS, query.group)),
    order: h('select', { name: 'order' }, options([['', 'Id'], ['use', 'Most used first']], query.order)),
    filter: input({
      type: 'search', name: 'filter', value: query.filter, placeholder: 'Id, zone, rack, state…',
      onkeydown: (event) => event.key === 'Enter' && map.focus(),
    }),
  };
  let model;
  const map = heatMap({
    chosen: query.at, signal,
    describe: (i) => describe(model, i),
    open(i) {
      remember({ at: model.ids[i] });
      location.hash = href('nodes', model.ids[i]);
    },
  });
  const [totals, shown, vacant] = [h('div.tiles'), h('p.muted.shown', { role: 'status' }), h('div')];
  const panel = h('section.card', { hidden: true },
    h('div.controls', { oninput: change },
      field('Colour by', controls.resource), field('Group by', controls.group), field('Order by', controls.order), field('Filter', controls.filter)),
    h('div.caption', legend(signal), shown), map.element);

  function change({ target }) {
    query[target.name] = target.value;
    remember({ [target.name]: target.value });
    draw();
  }

  function draw() {
    const chosen = model.resources.get(controls.resource.value);
    const resources = chosen ? [chosen] : [...model.resources.values()];
    const share = shares(model, resources);
    const nodes = matching(model, words(controls.filter.value));
    if (controls.order.value) nodes.sort((a, b) => share[b] - share[a]);
    const groups = grouped(nodes, model[controls.group.value]).map(([name, members]) => ({
      name: name || UNLABELLED[controls.group.value], nodes: members, note: () => note(model, resources, members),
    }));
    const some = nodes.length < model.ids.length ? `${count(nodes.length)} of ` : '';
    patch(shown, nodes.length ? `${some}${counted(model.ids.length, 'node')} in ${counted(groups.length, 'group')}` : 'No node matches the filter');
    map.show({ fleet: model, shares: share, groups });
  }

  return {
    element: page({ heading: 'Fleet' }, totals, panel, vacant),
    async refresh(within) {
      model = await readFleet(within);
      panel.hidden = !model.ids.length;
      patch(vacant, panel.hidden && firstNode());
      patch(totals, !panel.hidden && tiles(model));
      patch(controls.resource, options([['', 'Fullest resource'], ...[...model.resources.keys()].map((name) => [name, title(name)])], query.resource));
      draw();
    },
  };
}

function tiles(model) {
  const states = Map.groupBy(model.state, (state) => state);
  const unusual = ['cordoned', 'down'].filter((state) => states.has(state)).map((state) => `${count(states.get(state).length)} ${state}`);
  if (model.overdrawn.size) unusual.push(`${count(model.overdrawn.size)} overdrawn`);
  return [
    tile('Nodes', count(model.ids.length), h('span.muted', unusual.join(' · ') || 'all ready')),
    [...model.resources.values()].map((resource) => {
      const { used, capacity } = total(model, resource, model.ids.keys());
      return usageTile(resource.name, used, capacity);
    }),
    tile('Waiting', count(model.waiting), model.waiting ? h('a', { href: href('waiting') }, 'See why') : h('span.muted', 'no request waits')),
  ];
}

// note gives a group's size and the use of its fullest resource, at three lengths.
function note(model, resources, nodes) {
  const size = counted(nodes.length, 'node');
  const [fullest] = resources
    .map((resource) => ({ name: resource.name, ...total(model, resource, nodes) }))
    .filter(({ capacity }) => capacity)
    .sort((a, b) => b.used / b.capacity - a.used / a.capacity);
  if (!fullest) return [size];
  const share = percent(fullest.used / fullest.capacity);
  return [`${size} · ${share} of ${fullest.name}`, `${share} of ${fullest.name}`, share];
}

function describe(model, i) {
  const place = [model.hostname[i], ...['zone', 'rack', 'partition'].map((label) => model[label][i] && `${label} ${model[label][i]}`)];
  return [
    h('header', h('strong', model.ids[i]), badge(model.state[i]), model.overdrawn.has(i) && badge('overdrawn')),
    h('p.muted', place.filter(Boolean).join(' · ')),
    h('div.rows', [...model.resources.values()].filter(({ used, capacity }) => capacity[i] || used[i]).map(({ name, used, capacity }) => [
      h('span', title(name)), meter(used[i] / capacity[i]), h('span.number', fraction(name, used[i], capacity[i])),
    ])),
  ];
}

function firstNode() {
  const address = new URL(`../v1/nodes${search({ cluster: cluster() })}`, location.href);
  return h('section.card', empty(`The cluster ${cluster() || 'default'} has no nodes yet`,
    'Register one, and it appears here at once:',
    h('pre', `curl '${address}' \\\n  -d '{"nodes":[{"id":"n1","resources":{"cpus":8,"mem":"32Gi"}}]}'`),
    h('p', 'On a server with a token, add ', h('code', '-H "Authorization: Bearer $BERTH_TOKEN"'), '. Work on Mesos offers needs no nodes, and is under ',
      h('a', { href: href('services') }, 'Services'), '.')));
}
