package console_test

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// pixel reads the map at a place within the ringed cell, given in shares of its side, as red, green and blue.
func (p *tab) pixel(across, down float64) [3]int {
	p.Helper()
	return eval[[3]int](p, script(`(() => {
		const canvas = document.querySelector('.map canvas');
		const [whole, ring] = [canvas, document.querySelector('.ring')].map((e) => e.getBoundingClientRect());
		const copy = new OffscreenCanvas(1, 1).getContext('2d');
		copy.drawImage(canvas, Math.floor(ring.x - whole.x + ring.width * %s), Math.floor(ring.y - whole.y + ring.height * %s), 1, 1, 0, 0, 1, 1);
		return [...copy.getImageData(0, 0, 1, 1).data.slice(0, 3)];
	})()`, across, down))
}

func (p *tab) lightness() int {
	p.Helper()
	rgb := p.pixel(0.1, 0.5)
	return rgb[0] + rgb[1] + rgb[2]
}

// strokes counts the diagonals that are drawn through the ringed cell.
func (p *tab) strokes() (n int) {
	p.Helper()
	for _, across := range []float64{0.3, 0.7} {
		if p.pixel(across, 0.3) != p.pixel(0.1, 0.5) {
			n++
		}
	}
	return n
}

func TestFleetShowsTotalsAndIsWalkedByKeyboard(t *testing.T) {
	s := populate(start(t))
	p := open(t, s.URL, "/")
	p.sees(".tile", "Nodes 5", "1 cordoned · 1 down")
	p.sees(".tile", "CPUs 10%", "4 of 40")
	p.sees(".tile", "Memory 5%", "8 of 160 GiB")
	p.sees(".tile", "scratch", "0 of 50 G")
	p.sees(".tile", "Waiting 1")
	p.sees(".shown", "5 nodes in 3 groups")

	p.press(kb.Tab)
	p.focused("#skip")
	p.press(kb.Enter, kb.Tab, kb.Tab, kb.Tab, kb.Tab, kb.Tab, kb.Tab)
	p.sees(".tip", "a1", "a1.example", "zone a", "CPUs 4 of 8", "GPUs 0.5 of 2")
	busy := p.lightness()
	p.press(kb.ArrowRight)
	p.sees(".tip", "a2 ready")
	equal(t, "a busy node is darker than an idle one", busy < p.lightness(), true)
	equal(t, "the strokes on a ready node", p.strokes(), 0)
	p.press(kb.ArrowRight)
	p.sees(".tip", "b1 cordoned")
	equal(t, "the strokes on a cordoned node", p.strokes(), 1)
	p.press(kb.End, kb.ArrowRight, kb.ArrowLeft)
	p.sees(".tip", "b2 down")
	equal(t, "the strokes on a node that is down", p.strokes(), 2)

	p.press(kb.Enter)
	p.sees("h1", "b2")
	p.focused("h1")
	eval[chromedp.Void](p, `history.back()`)
	p.focus(".map canvas", "")
	p.sees(".tip", "b2 down")
}

func TestMapFollowsItsControlsAndThePointer(t *testing.T) {
	s := populate(start(t))
	p := open(t, s.URL, "/ui/")
	p.sees(".shown", "5 nodes in 3 groups")
	p.fill("group", "P")
	p.sees(".shown", "5 nodes in 2 groups")
	p.fill("resource", "G")
	p.fill("filter", "nowhere")
	p.sees(".shown", "No node matches")
	p.fill("filter", kb.Backspace)
	p.focus("h1", "")
	p.slash()
	p.press("READY /r", kb.Enter)
	p.sees(".shown", "2 of 5 nodes in 1 group")

	p.do(chromedp.Reload())
	p.sees(".shown", "2 of 5 nodes in 1 group")
	p.focus(".map canvas", "")
	p.press(kb.End)
	p.sees(".tip", "a2")
	equal(t, "a node without gpus is hollow", p.pixel(0.5, 0.5), [3]int{255, 255, 255})
	at := eval[[2]float64](p, `(({x, y}) => [x - 10, y + 10])(document.querySelector('.ring').getBoundingClientRect())`)
	p.do(chromedp.MouseEvent(chromedp.MouseMoved, at[0], at[1]))
	p.sees(".tip", "a1.example")
	p.do(chromedp.MouseClickXY(at[0], at[1]))
	p.sees("h1", "a1")
}

func TestMapReachesEveryNodeOfAFleetOfTwoPages(t *testing.T) {
	s := start(t)
	addNodes(s, 10_040)
	s.Post("/v1/requests", `{"node": "n010039", "resources": {"cpus": 64}}`).OK()
	p := open(t, s.URL, "/ui/#/fleet?group=rack")
	p.sees(".shown", "10,040 nodes in 251 groups")
	p.focus(".map canvas", "")
	p.press(kb.PageDown, kb.PageDown, kb.ArrowDown, kb.ArrowUp)
	p.sees(".tip", "n000080", "rack /r2")
	idle := p.pixel(0.5, 0.5)
	p.press(kb.End)
	p.sees(".tip", "n010039", "CPUs 64 of 64")
	p.until(`scrollY > innerHeight && document.querySelector('.map canvas').height <= innerHeight`)
	eval[chromedp.Void](p, `new Promise((drawn) => requestAnimationFrame(() => drawn()))`)
	full := p.pixel(0.5, 0.5)
	p.press(kb.ArrowLeft)
	p.sees(".tip", "n010038")
	equal(t, "an idle node at the far end", p.pixel(0.5, 0.5), idle)
	equal(t, "the full node beside it is darker", full[1] < idle[1], true)
}

func TestSchemeFollowsTheSystemUntilItIsChosen(t *testing.T) {
	s := populate(start(t))
	p := open(t, s.URL, "/ui/")
	is := func(dark bool) {
		t.Helper()
		p.until(script(`(getComputedStyle(document.documentElement).backgroundColor.match(/\d+/)[0] < 128) === %s`, dark))
		p.focus(".map canvas", "")
		p.press(kb.Home, kb.ArrowRight)
		p.sees(".tip", "a2")
		equal(t, "an idle node is dark", p.lightness() < 384, dark)
	}
	is(false)
	p.prefer("dark")
	is(true)
	p.focus("#theme", "")
	p.press(kb.Enter)
	is(false)
	p.do(chromedp.Reload())
	is(false)
}

// BenchmarkMap reports, by the page's clock, the time from asking for the page to the frame after the map is drawn,
// and the time to regroup and draw the map again.
func BenchmarkMap(b *testing.B) {
	const frame = `await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))`
	for _, nodes := range []int{1000, 10_000, 100_000} {
		b.Run(fmt.Sprint(nodes), func(b *testing.B) {
			s := start(b)
			addNodes(s, nodes)
			p := open(b, s.URL, "/ui/")
			var first, again float64
			for b.Loop() {
				p.do(chromedp.Reload())
				p.until(`document.querySelector('main').dataset.state === 'ready'`)
				first += eval[float64](p, `(async () => { `+frame+`; return performance.now() })()`)
				again += eval[float64](p, `(async () => {
					const began = performance.now();
					document.querySelector('[name=group]').dispatchEvent(new Event('input', {bubbles: true}));
					`+frame+`;
					return performance.now() - began;
				})()`)
			}
			b.ReportMetric(first/float64(b.N), "ms/first-paint")
			b.ReportMetric(again/float64(b.N), "ms/redraw")
		})
	}
}
