// Package console_test drives the web console in headless Chromium, against a real server.
package console_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/go-json-experiment/json"

	"github.com/berth/berth/internal/testdb"
)

var closeBrowser = func() {}

func TestMain(m *testing.M) {
	code := testdb.Run(m)
	closeBrowser()
	os.Exit(code)
}

// browser is the one Chromium of this package. chromedp gives it a new profile, and removes that at the end.
var browser = sync.OnceValues(func() (context.Context, error) {
	path, err := exec.LookPath("chromium")
	if err != nil {
		return nil, err
	}
	options := []chromedp.ExecAllocatorOption{chromedp.ExecPath(path), chromedp.Flag("no-sandbox", os.Geteuid() == 0)}
	for flag := range strings.FieldsSeq("headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync") {
		options = append(options, chromedp.Flag(flag, true))
	}
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, cancel := chromedp.NewContext(allocator)
	closeBrowser = func() { cancel(); release() }
	return ctx, chromedp.Do(ctx)
})

// tab fails its test on any error in the page, any breach of the content security policy, and any request to another origin.
type tab struct {
	testing.TB
	ctx    context.Context
	origin string

	mu        sync.Mutex
	requests  []string
	faults    []string
	tolerated []string
}

// open shows an address of a server, such as /ui/#/queues, in a tab with storage of its own.
func open(tb testing.TB, origin, address string) *tab {
	tb.Helper()
	parent, err := browser()
	testdb.Need(tb, err, exec.ErrNotFound)
	ctx, cancel := chromedp.NewContext(parent, chromedp.WithNewBrowserContext())
	p := &tab{TB: tb, ctx: ctx, origin: origin}
	tb.Cleanup(func() {
		cancel()
		p.audit()
	})
	p.must(chromedp.Listen(ctx, p.note))
	p.do(chromedp.EmulateViewport(1280, 800))
	p.prefer("light")
	p.do(chromedp.Navigate(origin + address))
	return p
}

func (p *tab) note(event any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		p.requests = append(p.requests, e.Request.URL)
	case *runtime.EventExceptionThrown:
		p.faults = append(p.faults, (&chromedp.ExceptionError{ExceptionDetails: e.ExceptionDetails}).Error())
	case *runtime.EventConsoleAPICalled:
		p.faults = append(p.faults, fmt.Sprintf("console.%s was called", e.Type))
	case *log.EventEntryAdded:
		if e.Entry.Level == log.EntryLevelError || e.Entry.Level == log.EntryLevelWarning {
			p.faults = append(p.faults, e.Entry.Text+" "+e.Entry.URL)
		}
	}
}

// tolerate allows the errors that the browser logs for calls that a test makes fail.
func (p *tab) tolerate(texts ...string) { p.tolerated = append(p.tolerated, texts...) }

func (p *tab) audit() {
	for _, fault := range p.logged() {
		if !slices.ContainsFunc(p.tolerated, func(text string) bool { return strings.Contains(fault, text) }) {
			p.Errorf("the browser logged: %s", fault)
		}
	}
	for _, address := range p.requested("") {
		if !strings.HasPrefix(address, p.origin+"/") {
			p.Errorf("a request left the origin: %s", address)
		}
	}
}

func (p *tab) logged() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.faults)
}

// requested lists the addresses asked for so far that contain a text.
func (p *tab) requested(text string) []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(p.requests), func(address string) bool { return !strings.Contains(address, text) })
}

func (p *tab) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func run[T any](p *tab, action chromedp.Action[T]) T {
	p.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, testdb.Patience)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	p.must(err)
	return value
}

func (p *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	run(p, chromedp.Steps(steps...))
}

// script puts values into an expression, each for a %s.
func script(format string, values ...any) string {
	quoted := make([]any, len(values))
	for i, value := range values {
		quoted[i], _ = json.Marshal(value) // they are strings and numbers
	}
	return fmt.Sprintf(format, quoted...)
}

func eval[T any](p *tab, expression string) T {
	p.Helper()
	return run(p, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// until waits for an expression to hold. It gives up a little before the browser is, to say what the page shows.
func (p *tab) until(expression string) {
	p.Helper()
	const poll = `new Promise((done) => {
		const deadline = Date.now() + %d;
		const look = () => ((%s) ? done('') : Date.now() > deadline ? done(location.href + '\n' + document.body.innerText) : setTimeout(look, 20));
		look();
	})`
	if page := eval[string](p, fmt.Sprintf(poll, testdb.Patience.Milliseconds()*3/4, expression)); page != "" {
		p.Fatalf("gave up waiting for %s on %.3000s", expression, page)
	}
}

// sees waits for a visible element that has all of some texts. Any run of white space reads as one space.
func (p *tab) sees(selector string, texts ...string) {
	p.Helper()
	p.until(script(`[...document.querySelectorAll(%s)].some((e) =>
		e.checkVisibility({visibilityProperty: true}) && %s.every((text) => e.innerText.replace(/\s+/g, ' ').includes(text)))`, selector, texts))
}

func (p *tab) counts(selector string, n int) {
	p.Helper()
	p.until(script(`[...document.querySelectorAll(%s)].filter((e) => e.checkVisibility()).length === %s`, selector, n))
}

func (p *tab) focused(selector string) {
	p.Helper()
	p.until(script(`document.activeElement.matches(%s)`, selector))
}

func (p *tab) press(keys ...string) {
	p.Helper()
	p.do(chromedp.KeyEvent(strings.Join(keys, "")))
}

// slash presses "/" as one event, as a keyboard does. press types a key's text even if the page has taken the key.
func (p *tab) slash() {
	p.Helper()
	_, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: "/", Text: "/"})
	p.must(err)
}

// focus puts the focus on the first element that has a text, once there is one.
func (p *tab) focus(selector, text string) {
	p.Helper()
	p.until(script(`[...document.querySelectorAll(%s)].some((e) => e.textContent.includes(%s) && (e.focus(), e === document.activeElement))`, selector, text))
}

// activate follows a link or presses a button, by keyboard.
func (p *tab) activate(text string) {
	p.Helper()
	p.focus("a, button, summary", text)
	p.press("\r")
}

// fill types over a field's value.
func (p *tab) fill(name, text string) {
	p.Helper()
	p.focus(fmt.Sprintf("[name=%s]", name), "")
	eval[chromedp.Void](p, `document.activeElement.select?.()`)
	p.press(text)
}

// visit goes to another view, and returns once the page has left the last.
func (p *tab) visit(hash string) {
	p.Helper()
	eval[chromedp.Void](p, script(`new Promise((left) => { addEventListener('hashchange', () => left(), {once: true}); location.hash = %s })`, hash))
}

// prefer sets the system's colour scheme.
func (p *tab) prefer(scheme string) {
	p.Helper()
	_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	p.must(err)
}
