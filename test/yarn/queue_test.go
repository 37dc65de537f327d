package yarn_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/berth/berth/internal/apitest"
)

// queues writes capacity-scheduler.xml from keys beneath root, joined by semicolons.
func queues(keys string) string {
	return strings.Replace(xml(scheduler+"root.", strings.Split(keys, ";")...), "root.legacy", "legacy", 1)
}

const modesMix = ";legacy-queue-mode.enabled=false"

// guaranteed lists the guarantees of one resource that are above 0, beneath root.
func (c *cluster) guaranteed(partition, name string) string {
	c.Helper()
	var parts []string
	for _, queue := range apitest.As[struct {
		Queues []struct {
			Name       string             `json:"name"`
			Guaranteed map[string]float64 `json:"guaranteed"`
		} `json:"queues"`
	}](c.do("GET", "queues?partition="+partition, nil)).Queues {
		if short, ok := strings.CutPrefix(queue.Name, "root."); ok && queue.Guaranteed[name] > 0 {
			parts = append(parts, fmt.Sprintf("%s=%.0f", short, queue.Guaranteed[name]))
		}
	}
	return strings.Join(parts, " ")
}

func TestCapacities(t *testing.T) {
	each(t, func(t *testing.T, fresh func() *cluster) {
		c := fresh()
		c.load("resource-types", xml(typesKey, "=yarn.io/gpu,scratch", ".scratch.units=G")).OK()
		c.node("h1", "/r1", 32)
		for _, row := range [][3]string{
			{"queues=a, b;a.capacity=12.5;b.capacity=87.5;b.maximum-capacity=-1", "mem", "a=4096 b=28672"},
			{"queues=a,b;a.capacity=3w;b.capacity=1w;a.queues=c", "mem", "a=24576 b=8192"},
			{"queues=a,b;a.capacity=[memory=4Gi, vcores=2];b.capacity=[memory=4G]", "mem", "a=4096 b=3814"},
			{"queues=a,b;capacity=1w;a.capacity=3w;b.capacity=1w", "mem", "a=24576 b=8192"},
			{"queues=a;capacity=[memory=65536,vcores=64];a.capacity=[memory=4096]", "mem", "a=4096"},
			{"queues=a;a.capacity=[scratch=5000M]", "scratch", "a=5"},
			{"queues=a;a.capacity=[memory=50%,vcores=2w,gpu=1]" + modesMix, "cpus", "a=32"},
			{"queues=a,b,c;a.capacity=[memory=16384];b.capacity=75;c.capacity=1w;a.queues=x,y,z;a.x.capacity=[memory=12288];a.y.capacity=50;a.z.capacity=1w" + modesMix,
				"mem", "a=16384 a.x=12288 a.y=2048 a.z=2048 b=12288 c=4096"},
		} {
			c.load("capacity-scheduler", queues(row[0])).OK()
			same(t, row[0], c.guaranteed("", row[1]), row[2])
		}

		c = fresh()
		for i := range 4 {
			c.node(fmt.Sprint("h", i), "/r1", 24)
		}
		c.node("g", "/r1", 24, `"partition":"GPU"`)
		c.load("capacity-scheduler", queues("queues=a,b,c;a.capacity=33.33;b.capacity=33.33;c.capacity=33.33;"+
			"a.accessible-node-labels.GPU.capacity=50;b.accessible-node-labels.GPU.capacity=50;a.accessible-node-labels.GPU.maximum-capacity=75")).OK()
		same(t, "default partition", c.guaranteed("", "cpus"), "a=32 b=32 c=32")
		same(t, "GPU", c.guaranteed("GPU", "cpus"), "a=12 b=12")
		same(t, "the ceiling", c.app("a", `"queue":"a"`).allocate(ask("*", 20, label(`"GPU"`))).counts(), "*=2@GPU")
	})
}

func TestQueuesRefused(t *testing.T) {
	each(t, func(t *testing.T, fresh func() *cluster) {
		c := fresh()
		c.load("resource-types", xml("")).OK()
		const one = "queues=a;a.capacity=100;"
		for _, row := range [][3]string{
			{"capacity=100", "queues", "required"},
			{one + "capacity=50", "capacity", "invalid"},
			{"queues=a,a", "queues", "invalid"},
			{"queues=a,b;a.capacity=50;b.capacity=49.9", "queues", "invalid_sum"},
			{one + "a.queues=b", "a.queues", "invalid_sum"},
			{one + "a.accessible-node-labels.x.capacity=40", "queues", "invalid_sum"},
			{"queues=a,b;a.capacity=50;b.capacity=1w", "queues", "mixed_modes"},
			{one + "a.queues=b;a.b.capacity=[memory=1]", "a.queues", "mixed_modes"},
			{"queues=a;a.capacity=[memory=1];a.queues=b;a.b.capacity=100", "a.queues", "mixed_modes"},
			{"queues=a;a.capacity=[memory=1.5Gi]", "a.capacity", "invalid_amount"},
			{"queues=a;a.capacity=[other=1]", "a.capacity", "unknown_resource"},
			{"queues=a;a.capacity=101", "a.capacity", "invalid_amount"},
			{one + "a.maximum-capacity=50", "a", "above_maximum"},
			{one + "a.state=PAUSED", "a.state", "invalid"},
			{one + "a.maximum-allocation-mb=8193", "a", "above_maximum"},
			{one + "a.accessible-node-labels=x;a.default-node-label-expression=y", "a", "no_access"},
			{one + "a.accessible-node-labels=x;a.queues=b;a.b.capacity=100;a.b.accessible-node-labels=*", "a.b", "no_access"},
		} {
			c.load("capacity-scheduler", queues(row[0])).Refused(422, scheduler+"root."+row[1], row[2])
		}
		c.load("capacity-scheduler", queues("queues=a;a.capacity=[memory=1];a.queues=b;a.b.capacity=[memory=2]")).Refused(422, "queues", "over_guaranteed")
	})
}

func TestQueueSettings(t *testing.T) {
	each(t, func(t *testing.T, fresh func() *cluster) {
		c := fresh()
		c.do("PUT", "config", `{"queues":[{"name":"root.own"},{"name":"root.p","preemption":true}]}`).OK()
		c.load("resource-types", xml("")).OK()
		got := apitest.As[report](c.load("capacity-scheduler", queues("queues=p,off;p.capacity=1w;off.capacity=1w;off.state=stopped;off.queues=leaf;"+
			"p.accessible-node-labels=x, y;p.default-node-label-expression=x;p.queues=all,less,none;p.less.accessible-node-labels=x;p.none.accessible-node-labels= ;"+
			"p.maximum-allocation-mb=2048;p.maximum-allocation-vcores=2;p.none.maximum-allocation=memory=4G;p.none.maximum-allocation-mb=1;"+
			"capacity=1w;p.user-limit-factor=2;gone.capacity=5")))
		same(t, "queues", fmt.Sprint(got.Queues),
			"[{root [*] } {root.p [x y] x} {root.p.all [x y] x} {root.p.less [x] } {root.p.none [] } {root.off [*] } {root.off.leaf [*] }]")
		same(t, "ignored", strings.ReplaceAll(fmt.Sprint(got.Ignored), scheduler+"root.", ""), "[capacity gone.capacity p.none.maximum-allocation-mb p.user-limit-factor]")
		same(t, "preemption stays", strings.Contains(string(c.do("GET", "config", nil).Body), `"preemption":true`), true)
		c.submit("off", `"queue":"leaf"`).Refused(409, "queue", "queue_stopped")
		c.submit("p", `"queue":"p"`).Refused(422, "queue", "unknown_queue")
		c.app("own", `"queue":"own"`)
		c.app("less", `"queue":"less"`).send(nil, sized(`"4096:1"`, "*", 1)).Refused(422, "ask[0].capability.memory-mb", "above_maximum")
		a := c.app("none", `"queue":"none"`)
		a.send(nil, sized(`"4096:3"`, "*", 1)).Refused(422, "ask[0].capability.vcores", "above_maximum")
		same(t, "above the parent's", a.allocate(sized(`"4096:2"`, "*", 1)).counts(), "*=1")
		c.load("capacity-scheduler", queues("queues=a;a.capacity=100")).Refused(409, "queues", "queue_in_use")
	})
}
