package sheet

import (
	"fmt"
	"strings"
	"testing"
)

// read spells every row's id and resources, or the first fault.
func read(text string, decimal Decimal) string {
	s, err := Open([]byte(text), decimal, map[string]string{"sn": "id"})
	if err != nil {
		return err.Error()
	}
	var rows []string
	for row := range s.Rows {
		rows = append(rows, fmt.Sprint(row.Text(s.Find(Field, "id")), " ", row.Resources()))
	}
	if err := s.Faults.Err(); err != nil {
		return err.Error()
	}
	return strings.Join(rows, "; ")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const want = "a map[cpus:1.5 mem:2048]; b map[cpus:4]"
	for _, text := range []string{
		"id,cpus,mem\na,1.5,2048\nb,4,\n",
		"id,cpus,mem\r\na,1.5,2048\r\nb,4",
		"id,cpus,mem\ra,1.5,2048\rb,4,\r",
		"sep=;\nSN;CPU;Memory\na;1,5;2\u00a0048\nb;4;\n",
		"id\tnote\tvCPUs\tRAM\na\t\t1.5\t2'048\nb\t\t4\t\n",
		"id|cores|memory-mb\na|1.5|2,048.00\nb|4|\n",
		"The \"new\" fleet,,\nGPU,,\n\n ID , CPUs , \"Mem\"\n,,\n a , \"1,5\", 2048 \n# gone\n\nb,4,,,\n",
		",id,cpus,mem,\n0,a,1.5,2048,\n,id,cpus,mem,\n1,b,4,,\n",
	} {
		if got := strings.Replace(read(text, ""), ".00", "", 1); got != want {
			t.Errorf("%q gives %s", text, got)
		}
	}
}

func TestUnitsAndNumbers(t *testing.T) {
	for _, c := range []struct {
		text    string
		decimal Decimal
		want    string
	}{
		{"cpu_milli,\"Memory\n(GiB)\",disk_tb,resource:FPGA\n500,4,512Gi,2", "", "map[FPGA:2 cpus:500m disk:512Gi mem:4GIB]"},
		{"id;mem\na;1.048.576", "", "mem:1048576]"},
		{"id;mem\na;1.024,5 Gi", "", "mem:1024.5Gi]"},
		{"id;cpus\na;0,125", "", "cpus:0.125]"},
		{"id,cpus\na,1.125", "", "cpus:1.125]"},
		{"id,mem\na,1.5E+3", "", "mem:1.5E+3]"},
		{"Title\nid;Mem\n\na;1.024", "", `line 4, column "Mem": "1.024" could be 1.024 or 1024`},
		{"id,mem\na,\"1,024\"", "", `line 2, column "mem": "1,024" could be 1024 or 1.024`},
		{"id,mem\na,\"1,024\"", Point, "mem:1024]"},
		{"id;mem\na;1.024", Comma, "mem:1024]"},
		{"id;mem\na;1.5", Comma, "make no number"},
		{"id;mem\na;1,2,3", "", "make no number"},
	} {
		if got := read(c.text, c.decimal); !strings.Contains(got, c.want) {
			t.Errorf("%q gives %s, want %s", c.text, got, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"":                        "no header",
		"a,4,8192\n":              "no header",
		"id,cpus,cpu_milli\n":     `column "cpu_milli": gives cpus a second time`,
		"id,cpus\na,1,5\n":        `line 2: "5" is in column 3, which has no name`,
		"id,cpus\na,1\nTotal,1\n": "line 3: \"Total\" looks like a row of sums",
		"id,cpus\n\"a,1\nb,2\n":   "line 2: extraneous or missing",
		"id,cpus\ncaf\xe9,1\n":    "line 2: is not UTF-8",
	} {
		if got := read(text, ""); !strings.Contains(got, want) {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}
