package dcos

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/pod"
	"github.com/berth/berth/internal/domain/spec"
	"github.com/berth/berth/internal/format/mesos"
)

// Operations returns a plan in wire form: its operations, then one LAUNCH_GROUP for each launch.
// Its specs come from Parse. An error means that the plan does not match them, which no caller's input can cause.
func Operations(plan *pod.Plan) ([]mesos.Operation, error) {
	operations := mesos.WriteOperations(plan.Operations, plan.Unstacked)
	if len(plan.Launches) == 0 {
		return operations, nil
	}
	current, err := instanceOf(plan, plan.Spec)
	if err != nil {
		return nil, err
	}
	started := current
	if plan.Executor.Spec != plan.Spec {
		if started, err = instanceOf(plan, plan.Executor.Spec); err != nil {
			return nil, err
		}
	}
	var executor mesos.ExecutorInfo
	if plan.Executor.Info == nil {
		executor = started.executor()
	} else if err := json.Unmarshal(plan.Executor.Info, &executor); err != nil {
		return nil, fmt.Errorf("read the executor of the pod %q: %w", plan.Name(), err)
	}
	for i := range plan.Launches {
		task, err := current.task(&plan.Launches[i])
		if err != nil {
			return nil, err
		}
		// A master refuses a task that differs in this from the others of its executor, and limits in shared cgroups.
		if plan.Executor.SharedCgroups {
			task.Container.LinuxInfo.ShareCgroups, task.Limits = nil, nil
		}
		operations = append(operations, mesos.LaunchGroup(executor, task))
	}
	return operations, nil
}

// instance is a plan's pod as one version of the spec describes it.
type instance struct {
	plan     *pod.Plan
	pod      *spec.Pod
	template podTemplate
	volumes  []mesos.Volume // those of both the executor and the tasks
}

func instanceOf(plan *pod.Plan, service *spec.Service) (*instance, error) {
	in := &instance{plan: plan}
	if service != nil {
		in.pod = service.Pod(plan.Type)
	}
	if in.pod == nil {
		return nil, fmt.Errorf("the plan lacks a spec with the pod %q", plan.Type)
	}
	if err := json.Unmarshal(in.pod.Template, &in.template); err != nil {
		return nil, fmt.Errorf("read the template of the pod %q: %w", plan.Type, err)
	}
	in.volumes = in.template.Volumes
	for _, external := range in.template.External {
		if !external.Shared {
			external.Docker.Name += strconv.Itoa(plan.Index)
		}
		source := &mesos.VolumeSource{Type: "DOCKER_VOLUME", DockerVolume: &external.Docker}
		in.volumes = append(in.volumes, mesos.Volume{Mode: external.Mode, ContainerPath: external.Path, Source: source})
	}
	return in, nil
}

// container holds what the executor and the tasks have in common. Limits need cgroups that are not shared,
// and all tasks of one executor must agree on that, even those of a later spec. So none ever shares them.
func (in *instance) container(ipc ipc) *mesos.ContainerInfo {
	return &mesos.ContainerInfo{
		Type:       "MESOS",
		Volumes:    slices.Clip(in.volumes),
		RLimitInfo: in.template.RLimits,
		LinuxInfo:  &mesos.LinuxInfo{IPCMode: ipc.Mode, ShmSize: ipc.ShmSize, ShareCgroups: new(mesos.Bool(false))},
	}
}

func (in *instance) executor() mesos.ExecutorInfo {
	container := in.container(in.template.IPC)
	container.NetworkInfos = in.template.Networks
	return mesos.ExecutorInfo{
		Type:        "DEFAULT",
		ExecutorID:  mesos.ID{Value: in.plan.Executor.ID},
		FrameworkID: mesos.ID{Value: in.plan.Framework},
		Name:        in.plan.Type,
		Container:   container,
		Resources:   mesos.WriteResources(in.plan.Executor.Resources, in.plan.Unstacked),
	}
}

func (in *instance) task(launch *pod.Launch) (mesos.TaskInfo, error) {
	task := in.pod.Task(launch.Task)
	if task == nil {
		return mesos.TaskInfo{}, fmt.Errorf("the pod %q has no task %q", in.pod.Type, launch.Task)
	}
	set := in.pod.Set(task.Set)
	var own taskTemplate
	var shared setTemplate
	if err := cmp.Or(json.Unmarshal(task.Template, &own), json.Unmarshal(set.Template, &shared)); err != nil {
		return mesos.TaskInfo{}, fmt.Errorf("read the templates of the task %q: %w", task.Name, err)
	}
	name := taskName(in.plan.Type, in.plan.Index, task.Name)
	env := in.environment(name, own.Env)
	var ports []mesos.Port
	for _, port := range set.Ports {
		number, ok := launch.Ports[port.Name]
		if !ok {
			return mesos.TaskInfo{}, fmt.Errorf("the launch of %q has no number for the port %q", name, port.Name)
		}
		template, visibility := shared.Ports[port.Name], visibleToCluster
		if template.Advertise {
			visibility = visibleOutside
		}
		if template.EnvKey != "" {
			env[template.EnvKey] = strconv.FormatInt(number, 10)
		}
		ports = append(ports, mesos.Port{Number: mesos.Uint(number), Name: port.Name, Protocol: "tcp", Visibility: visibility})
	}
	// Checks get the variables so far: neither the fault domain nor secrets.
	if own.HealthCheck != nil {
		own.HealthCheck.Command.Environment = variables(env, nil)
	}
	if own.Check != nil {
		own.Check.Command.Command.Environment = variables(env, nil)
	}
	putKnown(env, "ZONE", in.plan.Location.Zone)
	putKnown(env, "REGION", in.plan.Location.Region)
	return mesos.TaskInfo{
		Name:        name,
		TaskID:      mesos.ID{Value: launch.ID},
		AgentID:     mesos.ID{Value: in.plan.Node},
		Resources:   mesos.WriteResources(launch.Resources, in.plan.Unstacked),
		Command:     &mesos.CommandInfo{Value: &own.Command, Environment: variables(env, in.template.Secrets), URIs: in.template.URIs, User: in.plan.Spec.User},
		Container:   in.taskContainer(own.IPC),
		HealthCheck: own.HealthCheck,
		Check:       own.Check,
		KillPolicy:  &mesos.KillPolicy{GracePeriod: &mesos.Duration{Nanoseconds: mesos.Int(own.KillGrace * int64(time.Second))}},
		Labels:      in.labels(own.Labels),
		Discovery:   in.discovery(name, &own, ports),
		Limits:      shared.Limits,
	}, nil
}

func (in *instance) taskContainer(ipc ipc) *mesos.ContainerInfo {
	container := in.container(ipc)
	container.LinuxInfo.SharePIDNamespace, container.LinuxInfo.Seccomp = new(mesos.Bool(in.template.SharePID)), in.template.Seccomp
	if in.template.Image != "" {
		container.Mesos = &mesos.MesosInfo{Image: &mesos.Image{Type: "DOCKER", Docker: &mesos.DockerImage{Name: in.template.Image}}}
	}
	for _, volume := range in.pod.Volumes {
		source := &mesos.VolumeSource{Type: "SANDBOX_PATH", SandboxPath: &mesos.SandboxPath{Type: "PARENT", Path: volume.Path}}
		container.Volumes = append(container.Volumes, mesos.Volume{Mode: mesos.ReadWrite, ContainerPath: volume.Path, Source: source})
	}
	return container
}

func (in *instance) environment(name string, written map[string]string) map[string]string {
	env := make(map[string]string, len(written)+8)
	maps.Copy(env, written)
	env["TASK_NAME"] = name
	env["POD_INSTANCE_INDEX"] = strconv.Itoa(in.plan.Index)
	env["FRAMEWORK_NAME"] = in.plan.Spec.Name
	env[name] = "true"
	return env
}

func (in *instance) labels(written map[string]string) *mesos.Labels {
	location := &in.plan.Location
	values := make(map[string]string, len(written)+8)
	maps.Copy(values, written)
	values["task_type"] = in.plan.Type
	values["index"] = strconv.Itoa(in.plan.Index)
	values["target_configuration"] = in.plan.Version
	values["offer_hostname"] = location.Hostname
	values["offer_attributes"] = joinAttributes(location.Attributes)
	putKnown(values, "offer_zone", location.Zone)
	putKnown(values, "offer_region", location.Region)
	return labels(values)
}

func (in *instance) discovery(name string, own *taskTemplate, ports []mesos.Port) *mesos.DiscoveryInfo {
	if own.Prefix == "" && own.Visibility == "" && len(ports) == 0 {
		return nil
	}
	discovery := &mesos.DiscoveryInfo{Name: name, Visibility: cmp.Or(own.Visibility, visibleToCluster)}
	if own.Prefix != "" {
		discovery.Name = own.Prefix + "-" + strconv.Itoa(in.plan.Index)
	}
	if len(ports) > 0 {
		discovery.Ports = &mesos.Ports{Ports: ports}
	}
	return discovery
}

func joinAttributes(attributes []constraint.Attribute) string {
	parts := make([]string, len(attributes))
	for i, attribute := range attributes {
		parts[i] = attribute.String()
	}
	return strings.Join(parts, ";")
}

func putKnown(values map[string]string, key, value string) {
	if value != "" {
		values[key] = value
	}
}

// variables lists each name once, in order. A secret takes the place of a value.
func variables(values, secrets map[string]string) *mesos.Environment {
	list := make([]mesos.Variable, 0, len(values)+len(secrets))
	for name, value := range values {
		if _, hidden := secrets[name]; !hidden {
			list = append(list, mesos.Variable{Name: name, Value: &value})
		}
	}
	for name, secret := range secrets {
		list = append(list, mesos.Variable{Name: name, Type: "SECRET", Secret: secretNamed(secret)})
	}
	slices.SortFunc(list, func(a, b mesos.Variable) int { return strings.Compare(a.Name, b.Name) })
	return &mesos.Environment{Variables: list}
}

// labels lists values by key, or returns nil if there are none.
func labels(values map[string]string) *mesos.Labels {
	if len(values) == 0 {
		return nil
	}
	list := make([]mesos.Label, 0, len(values))
	for key, value := range values {
		list = append(list, mesos.Label{Key: key, Value: &value})
	}
	slices.SortFunc(list, func(a, b mesos.Label) int { return strings.Compare(a.Key, b.Key) })
	return &mesos.Labels{Labels: list}
}
