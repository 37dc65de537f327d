package mesos

import (
	"cmp"
	"strings"

	"github.com/berth/berth/internal/domain/problem"
)

// The check methods accept nil: an absent part breaks no rule of its own.

func (d *Duration) check() error {
	if d != nil && d.Nanoseconds < 0 {
		return problem.New(problem.Invalid, "negative", "must not be negative")
	}
	return nil
}

func (ls *Labels) check() error {
	var faults problem.Faults
	for i := 0; ls != nil && i < len(ls.Labels); i++ {
		if ls.Labels[i].Key == "" {
			faults.Include(problem.Item("labels", i), required("key"))
		}
	}
	return faults.Err()
}

func (d *DiscoveryInfo) check() error {
	if d == nil {
		return nil
	}
	var faults problem.Faults
	faults.Include("visibility", checkEnum(d.Visibility, "FRAMEWORK", "CLUSTER", "EXTERNAL"))
	faults.Include("labels", d.Labels.check())
	return faults.Err()
}

func (c *CommandInfo) check() error {
	if c == nil {
		return nil
	}
	var faults problem.Faults
	for i, uri := range c.URIs {
		if uri.Value == "" {
			faults.Include(problem.Item("uris", i), required("value"))
		}
	}
	for i := 0; c.Environment != nil && i < len(c.Environment.Variables); i++ {
		if err := c.Environment.Variables[i].check(); err != nil {
			faults.Include(problem.Item("environment.variables", i), err)
		}
	}
	return faults.Err()
}

func (v *Variable) check() error {
	var faults problem.Faults
	if v.Name == "" {
		faults.Include("name", required(""))
	}
	kind := "VALUE" // also what a name that Mesos does not know falls back to
	switch v.Type {
	case "SECRET":
		kind = v.Type
	case "UNKNOWN":
		faults.Include("type", checkEnum(v.Type, "VALUE", "SECRET"))
	}
	faults.Include("", checkOnly(kind, part{"VALUE", "value", v.Value != nil}, part{"SECRET", "secret", v.Secret != nil}))
	faults.Include("secret", v.Secret.check())
	return faults.Err()
}

func (s *Secret) check() error {
	if s == nil || s.Type != "REFERENCE" && s.Type != "VALUE" {
		return nil
	}
	if s.Reference != nil && s.Reference.Name == "" {
		return required("reference.name")
	}
	return checkOnly(s.Type, part{"REFERENCE", "reference", s.Reference != nil}, part{"VALUE", "value", s.Value != nil})
}

// part is a field that goes with one type of its message.
type part struct {
	kind, field string
	given       bool
}

// checkOnly refuses a message that lacks the part of its type, or has another's.
func checkOnly(kind string, parts ...part) error {
	var faults problem.Faults
	for _, p := range parts {
		if p.kind == kind && !p.given {
			faults.Add(p.field, "required", "is required when the type is %s", kind)
		} else if p.kind != kind && p.given {
			faults.Add(p.field, "wrong_type", "must be absent when the type is %s", kind)
		}
	}
	return faults.Err()
}

// checkBody refuses a message of an unknown type, or without the part of its type. Other parts may be there.
func checkBody(kind string, parts ...part) error {
	kinds := make([]string, len(parts))
	for i, p := range parts {
		if p.kind == kind {
			return checkOnly(kind, p)
		}
		kinds[i] = p.kind
	}
	return problem.Under("type", checkEnum(kind, kinds...))
}

// SharesCgroups reports whether the task runs in its executor's cgroups, which it does unless it says otherwise.
func (t *TaskInfo) SharesCgroups() bool {
	share := t.Container.shareCgroups()
	return share == nil || bool(*share)
}

func (c *ContainerInfo) shareCgroups() *Bool {
	if c == nil || c.LinuxInfo == nil {
		return nil
	}
	return c.LinuxInfo.ShareCgroups
}

func (c *ContainerInfo) check() error {
	if c == nil {
		return nil
	}
	var faults problem.Faults
	faults.Include("", checkBody(c.Type, part{"MESOS", "mesos", true}, part{"DOCKER", "docker", c.Docker != nil}))
	if c.Docker != nil && c.Docker.Image == "" {
		faults.Include("docker", required("image"))
	}
	for i := 0; c.Type == "DOCKER" && c.Docker != nil && i < len(c.Docker.Parameters); i++ {
		if c.Docker.Parameters[i].Key == "name" {
			faults.Add(problem.Item("docker.parameters", i), "not_allowed", `must not be "name": Mesos names the container`)
		}
	}
	if c.Mesos != nil {
		faults.Include("mesos.image", c.Mesos.Image.check())
	}
	for i := range c.Volumes {
		faults.Include(problem.Item("volumes", i), c.Volumes[i].check())
	}
	return faults.Err()
}

func (i *Image) check() error {
	if i == nil {
		return nil
	}
	if i.Docker != nil && i.Docker.Name == "" {
		return required("docker.name")
	}
	return problem.Under("type", checkEnum(i.Type, "DOCKER", "APPC"))
}

// check is for a container's volume.
func (v *Volume) check() error {
	var faults problem.Faults
	faults.Include("", v.checkRequired())
	origins := 0
	for _, given := range [...]bool{v.HostPath != nil, v.Image != nil, v.Source != nil} {
		if given {
			origins++
		}
	}
	if origins != 1 {
		faults.Add("", "one_origin", "needs exactly one of host_path, image and source")
	}
	faults.Include("image", v.Image.check())
	if s := v.Source; s != nil {
		faults.Include("source", checkBody(s.Type,
			part{"DOCKER_VOLUME", "docker_volume", s.DockerVolume != nil}, part{"HOST_PATH", "host_path", s.HostPath != nil},
			part{"SANDBOX_PATH", "sandbox_path", s.SandboxPath != nil}, part{"SECRET", "secret", s.Secret != nil},
			part{"CSI_VOLUME", "csi_volume", len(s.CSIVolume) > 0 && !isNull(s.CSIVolume)}))
	}
	return faults.Err()
}

func (h *HealthCheck) check() error {
	if h == nil {
		return nil
	}
	var faults problem.Faults
	probe := CheckInfo{Type: h.Type, HTTP: h.HTTP, TCP: h.TCP, DelaySeconds: h.DelaySeconds, IntervalSeconds: h.IntervalSeconds, TimeoutSeconds: h.TimeoutSeconds}
	faults.Include("", probe.checkProbe(h.Command != nil))
	if h.Type == "COMMAND" && h.Command != nil {
		faults.Include("command", checkProbeCommand(h.Command))
	}
	if h.Type == "HTTP" && h.HTTP != nil && h.HTTP.Scheme != nil {
		faults.Include("http.scheme", checkEnum(*h.HTTP.Scheme, "http", "https"))
	}
	faults.Include("grace_period_seconds", checkSeconds(h.GracePeriodSeconds))
	return faults.Err()
}

func (c *CheckInfo) check() error {
	if c == nil {
		return nil
	}
	var faults problem.Faults
	faults.Include("", c.checkProbe(c.Command != nil))
	if c.Type == "COMMAND" && c.Command != nil {
		faults.Include("command.command", checkProbeCommand(cmp.Or(c.Command.Command, &CommandInfo{})))
	}
	return faults.Err()
}

// checkProbe applies the rules that checks and health checks share. They nest their commands differently.
func (c *CheckInfo) checkProbe(hasCommand bool) error {
	var faults problem.Faults
	faults.Include("", checkBody(c.Type, part{"COMMAND", "command", hasCommand}, part{"HTTP", "http", c.HTTP != nil}, part{"TCP", "tcp", c.TCP != nil}))
	if c.HTTP != nil && c.HTTP.Port == nil {
		faults.Include("http", required("port"))
	}
	if c.Type == "HTTP" && c.HTTP != nil && c.HTTP.Path != nil && !strings.HasPrefix(*c.HTTP.Path, "/") {
		faults.Add("http.path", "invalid", `must start with "/"`)
	}
	if c.TCP != nil && c.TCP.Port == nil {
		faults.Include("tcp", required("port"))
	}
	faults.Include("delay_seconds", checkSeconds(c.DelaySeconds))
	faults.Include("interval_seconds", checkSeconds(c.IntervalSeconds))
	faults.Include("timeout_seconds", checkSeconds(c.TimeoutSeconds))
	return faults.Err()
}

func checkProbeCommand(c *CommandInfo) error {
	var faults problem.Faults
	if c.Value == nil {
		faults.Include("value", required(""))
	}
	faults.Include("", c.check())
	return faults.Err()
}

func checkSeconds(seconds Double) error {
	if seconds.negative() {
		return problem.New(problem.Invalid, "negative", "must not be negative")
	}
	return nil
}
