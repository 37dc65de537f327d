package simulate

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"math"
	"strconv"
)

// The layout, in pixels: two panels, one above the other, on one x axis.
const (
	width, height = 760, 560
	left, right   = 70, 730
	panelHeight   = 170
	samples       = 330 // points on a line
)

// A line is told by its dashes too, and one that lies on another leaves it visible.
var strokes = []string{`stroke="#0072b2" stroke-width="2.5"`, `stroke="#d55e00" stroke-width="2" stroke-dasharray="6 4"`}

// SVG plots how much was allocated, and how many tasks were not placed.
func (r *Report) SVG(title string) []byte {
	var end float64
	for _, o := range r.Outcomes {
		end = max(end, o.steps[len(o.steps)-1].at)
	}
	unit, xLabel, lower := 1.0, fmt.Sprintf("Demand for %s that has arrived, %% of capacity", r.Resource), "Tasks that did not fit"
	if r.Mode == ByTime {
		name := "Seconds"
		for _, larger := range []struct {
			name    string
			seconds float64
		}{{"Minutes", 60}, {"Hours", 3600}, {"Days", 86400}} {
			if end >= 3*larger.seconds {
				name, unit = larger.name, larger.seconds
			}
		}
		xLabel, lower = name+" since the first arrival", "Tasks waiting"
	}
	svg := &bytes.Buffer{}
	fmt.Fprintf(svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" role="img" font-family="sans-serif" font-size="13" fill="#1f2328">
<title>%[3]s</title>
<rect width="%[1]d" height="%[2]d" fill="#fff"/>
<text x="%[4]d" y="30" font-size="16" font-weight="bold">%[5]s</text>
<text x="%[6]d" y="545" text-anchor="middle">%[7]s</text>
`, width, height, escape(title), left, escape(shorten(title)), (left+right)/2, escape(xLabel))
	for i, o := range r.Outcomes {
		fmt.Fprintf(svg, "<path d=\"M%d 54h30\" %s/><text x=\"%d\" y=\"58\">%s</text>\n", left+110*i, strokes[i%len(strokes)], left+110*i+36, escape(string(o.Policy)))
	}
	x := newAxis(end/unit, 0.001)
	r.panel(svg, 100, r.Resource+" allocated, % of capacity", x, unit, 0.001, func(s step) float64 { return s.allocated })
	r.panel(svg, 332, lower, x, unit, 1, func(s step) float64 { return s.unplaced })
	svg.WriteString("</svg>\n")
	return svg.Bytes()
}

func (r *Report) panel(svg *bytes.Buffer, top float64, label string, x axis, unit, finest float64, value func(step) float64) {
	lines, most := make([][][2]float64, len(r.Outcomes)), 0.0
	for i, o := range r.Outcomes {
		lines[i] = sample(o.steps, value)
		for _, point := range lines[i] {
			most = max(most, point[1])
		}
	}
	y, bottom := newAxis(most, finest), top+panelHeight
	toX := func(v float64) float64 { return left + (right-left)*v/x.end() }
	toY := func(v float64) float64 { return bottom - panelHeight*v/y.end() }
	fmt.Fprintf(svg, "<text x=\"%d\" y=\"%.0f\" font-weight=\"bold\">%s</text>\n", left, top-12, escape(label))
	for i := range y.ticks + 1 {
		v := float64(i) * y.step
		fmt.Fprintf(svg, "<path d=\"M%d %.1fH%d\" stroke=\"#d8dee4\"/><text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%s</text>\n", left, toY(v), right, left-8, toY(v)+4, tick(v))
	}
	for i := range x.ticks + 1 {
		v := float64(i) * x.step
		fmt.Fprintf(svg, "<path d=\"M%.1f %.0fv5\" stroke=\"#8c959f\"/><text x=\"%.1f\" y=\"%.0f\" text-anchor=\"middle\">%s</text>\n", toX(v), bottom, toX(v), bottom+20, tick(v))
	}
	for i, line := range lines {
		fmt.Fprintf(svg, `<polyline fill="none" stroke-linejoin="round" %s points="`, strokes[i%len(strokes)])
		for _, point := range line {
			fmt.Fprintf(svg, "%.1f,%.1f ", toX(point[0]/unit), toY(point[1]))
		}
		svg.WriteString("\"/>\n")
	}
}

// sample thins steps out to the highest value in each of some equal stretches, so that no peak is lost.
func sample(steps []step, value func(step) float64) (points [][2]float64) {
	end, next := steps[len(steps)-1].at, 1
	points = append(points, [2]float64{0, value(steps[0])})
	for i := 1; i <= samples; i++ {
		at, highest := end*(float64(i)/samples), value(steps[next-1])
		for ; next < len(steps) && steps[next].at <= at; next++ {
			highest = max(highest, value(steps[next]))
		}
		points = append(points, [2]float64{at, highest})
	}
	return points
}

// axis runs from 0 in round steps.
type axis struct {
	step  float64
	ticks int
}

func (a axis) end() float64 { return a.step * float64(a.ticks) }

func newAxis(most, finest float64) axis {
	const mostTicks = 7
	if most == 0 {
		return axis{1, 1}
	}
	for scale := finest; ; scale *= 10 {
		for _, step := range []float64{scale, 2 * scale, 5 * scale} {
			if ticks := math.Ceil(most/step - 1e-9); ticks <= mostTicks {
				return axis{step, max(int(ticks), 1)}
			}
		}
	}
}

func tick(v float64) string { return strconv.FormatFloat(math.Round(v*1000)/1000, 'f', -1, 64) }

func shorten(title string) string {
	const fits = 68
	if runes := []rune(title); len(runes) > fits {
		return string(runes[:fits-1]) + "…"
	}
	return title
}

func escape(text string) string {
	var escaped bytes.Buffer
	_ = xml.EscapeText(&escaped, []byte(text)) // a buffer takes every write
	return escaped.String()
}
