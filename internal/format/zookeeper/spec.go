package zookeeper

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/berth/berth/internal/domain/resource"
	"github.com/berth/berth/internal/domain/spec"
	"github.com/berth/berth/internal/format/body"
	"github.com/berth/berth/internal/format/dcos"
)

// rewriter turns a stored spec back into svc.yml, so that one parser holds the rules. It lists what svc.yml cannot say.
type rewriter struct{ dropped []spec.Ignored }

func (w *rewriter) drop(field, message string) {
	w.dropped = append(w.dropped, spec.Ignored{Field: field, Code: notActedOn, Message: message})
}

// readSpec returns a stored spec, and all of it that nothing acts on.
func readSpec(data []byte) (*spec.Service, []spec.Ignored, error) {
	var c config
	if err := body.Decode(data, &c); err != nil {
		return nil, nil, err
	}
	var w rewriter
	document, err := json.Marshal(w.service(&c))
	if err != nil {
		return nil, nil, err
	}
	service, err := dcos.Parse(document)
	if err != nil {
		return nil, nil, err
	}
	return service, append(w.dropped, service.Ignored...), nil
}

func (w *rewriter) service(c *config) object {
	if c.Region != "" {
		w.drop("region", "Berth knows no home region; add a constraint on @region")
	}
	if c.FailurePolicy != nil {
		w.drop("replacement-failure-policy", "Berth replaces a pod only when it is asked to")
	}
	var pods object
	for i := range c.Pods {
		p := &c.Pods[i]
		if c.User = cmp.Or(c.User, p.User); cmp.Or(p.User, c.User) != c.User {
			w.drop("pods."+p.Type+".user", "all pods run as the user of the service, "+c.User)
		}
		pods = append(pods, member{p.Type, w.pod(p)})
	}
	if c.Role == spec.Key(c.Name)+"-role" {
		c.Role = ""
	}
	return object{{"name", c.Name}, {"scheduler", object{{"principal", c.Principal}, {"user", c.User}, {"role", c.Role}}}, {"pods", pods}}
}

func (w *rewriter) pod(p *podConfig) object {
	var tasks, sets, networks, rlimits, external object
	written := map[string]bool{}
	for i := range p.Tasks {
		t := &p.Tasks[i]
		tasks = append(tasks, member{t.Name, w.task(p, t)})
		if !written[t.Set.ID] {
			written[t.Set.ID], sets = true, append(sets, member{t.Set.ID, resourceSet(&t.Set)})
		}
	}
	for _, n := range p.Networks {
		// A dynamic port is stored as a mapping of 0.
		delete(n.Ports, 0)
		hosts, containers := slices.Sorted(maps.Keys(n.Ports)), []int(nil)
		for _, host := range hosts {
			containers = append(containers, n.Ports[host])
		}
		networks = append(networks, member{n.Name, present{object{{"labels", joinPairs(n.Labels, ",", ":")}, {"host-ports", hosts}, {"container-ports", containers}}}})
	}
	for _, limit := range p.RLimits {
		rlimits = append(rlimits, member{limit.Name, present{object{{"soft", limit.Soft}, {"hard", limit.Hard}}}})
	}
	for i, v := range p.External {
		external = append(external, member{ordinal(i), object{
			{"type", "DOCKER"}, {"container-path", v.Path}, {"driver-name", v.Driver}, {"driver-options", joinPairs(v.Options, ";", "=")},
			{"volume-name", v.Name}, {"volume-mode", v.Mode},
		}})
	}
	return object{
		{"count", p.Count}, {"allow-decommission", p.AllowDecommission}, {"pre-reserved-role", strings.TrimPrefix(p.PreReservedRole, "*")},
		{"placement", w.placement(p)}, {"image", p.Image}, {"uris", p.URIs}, {"networks", networks}, {"rlimits", rlimits},
		{"share-pid-namespace", p.SharePID}, {"seccomp-unconfined", p.Unconfined}, {"seccomp-profile-name", p.Seccomp},
		{"ipc-mode", p.IPCMode}, {"shm-size", p.ShmSize}, {"secrets", numbered(p.Secrets)}, {"host-volumes", numbered(p.HostVolumes)},
		{"external-volumes", external}, {"volumes", volumes(p.Volumes)}, {"resource-sets", sets}, {"tasks", tasks},
	}
}

func (w *rewriter) task(p *podConfig, t *taskConfig) object {
	field := "pods." + p.Type + ".tasks." + t.Name
	if len(t.Files) > 0 {
		w.drop(field+".configs", "config templates are served by a dcos-commons scheduler, and are not kept")
	}
	if t.Essential != nil && !*t.Essential {
		w.drop(field+".essential", "the caller picks which tasks to relaunch after a failure")
	}
	goal := t.Goal
	if goal == "FINISHED" { // the older name
		goal = string(spec.Once)
	}
	return object{
		{"goal", goal}, {"resource-set", t.Set.ID}, {"cmd", t.Command.Value}, {"env", t.Command.Environment}, {"labels", joinPairs(t.Labels, ",", ":")},
		{"health-check", t.Health.written()}, {"readiness-check", t.Readiness.written()}, {"discovery", t.Discovery},
		{"kill-grace-period", t.KillGrace}, {"ipc-mode", t.IPCMode}, {"shm-size", t.ShmSize}, {"transport-encryption", t.Encryption},
	}
}

func (c *checkConfig) written() object {
	if c == nil {
		return nil
	}
	return object{
		{"cmd", c.Command}, {"delay", c.Delay}, {"interval", c.Interval}, {"timeout", c.Timeout},
		{"grace-period", cmp.Or(c.Grace, c.OldGrace)}, {"max-consecutive-failures", c.Failures},
	}
}

func resourceSet(s *setConfig) (set object) {
	var ports, custom object
	for i := range s.Resources {
		switch r, amount := &s.Resources[i], s.Resources[i].Value.amount(); r.Name {
		case resource.Ports:
			port := object{{"env-key", r.EnvKey}, {"advertise", r.Visibility == "EXTERNAL"}, {"ranges", r.Within}, {"vip", object{{"prefix", r.VIP}, {"port", r.VIPPort}}}}
			if ranges := r.Value.Ranges.Range; len(ranges) > 0 {
				port = append(port, member{"port", ranges[0].Begin})
			}
			ports = append(ports, member{r.Port, port})
		case resource.Mem:
			set = append(set, member{"memory", amount})
		case resource.CPUs, resource.GPUs:
			set = append(set, member{r.Name, amount})
		default:
			custom = append(custom, member{r.Name, amount})
		}
	}
	return append(set, object{
		{"resources", custom}, {"ports", ports}, {"volumes", volumes(s.Volumes)},
		{"resource-limits", object{{"cpus", s.Limits.CPUs}, {"memory", s.Limits.Memory}}},
	}...)
}

// amount returns a scalar, or nil.
func (v *valueConfig) amount() any {
	if v.Scalar.Value == "" {
		return nil
	}
	return v.Scalar.Value
}

func volumes(list []volumeConfig) (written object) {
	for i, v := range list {
		written = append(written, member{ordinal(i), object{{"path", v.Path}, {"type", v.Type}, {"size", v.Value.amount()}, {"profiles", v.Profiles}}})
	}
	return written
}

func numbered(items []verbatim) (written object) {
	for i, item := range items {
		written = append(written, member{ordinal(i), item})
	}
	return written
}

// ordinal is a key for an item of a mapping whose keys mean nothing.
func ordinal(i int) string { return "n" + strconv.Itoa(i) }

func joinPairs(pairs map[string]string, between, within string) string {
	var joined []string
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		joined = append(joined, key+within+pairs[key])
	}
	return strings.Join(joined, between)
}

// present is an object that means something by being there, even when it is empty.
type present struct{ object }

// object is a JSON object that keeps the order of its members, and has no empty ones.
type object []member

type member struct {
	key   string
	value any
}

func (o object) MarshalJSONTo(encoder *jsontext.Encoder) error {
	text := jsontext.Value("{")
	for _, m := range o {
		value, err := json.Marshal(m.value, json.Deterministic(true))
		if err != nil {
			return err
		}
		if _, kept := m.value.(present); !kept && slices.Contains([]string{"null", `""`, "[]", "{}", "false"}, string(value)) {
			continue
		}
		if len(text) > 1 {
			text = append(text, ',')
		}
		if text, err = jsontext.AppendQuote(text, m.key); err != nil {
			return err
		}
		text = append(append(text, ':'), value...)
	}
	return encoder.WriteValue(append(text, '}'))
}
