// Command berth is the command-line client of a Berth server.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/berth/berth/client"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(run(ctx, os.Args[1:], os.Getenv, os.Stdin, os.Stdout, os.Stderr))
}

// version is what make dist stamps on the program. Without it, --version shows what Go recorded of the build.
var version string

// app is what every command shares. The flags are set by the time that a command runs.
type app struct {
	api     *client.ClientWithResponses
	cluster string
	output  string
}

// run runs one command line, and returns its exit code.
func run(ctx context.Context, args []string, getenv func(string) string, stdin io.Reader, stdout, stderr io.Writer) int {
	a, started := &app{}, false
	address := cmp.Or(strings.TrimSpace(getenv("BERTH_URL")), "http://127.0.0.1:8080")
	if err := a.connect(address, strings.TrimSpace(getenv("BERTH_TOKEN")), getenv("BERTH_PLAIN_HTTP") == "1"); err != nil {
		return report(stderr, err)
	}
	build, _ := debug.ReadBuildInfo()
	root := &cobra.Command{
		Use: "berth", Version: cmp.Or(version, value(build).Main.Version, "(devel)"),
		Short: "Work with a Berth server",
		Long: `Work with a Berth server.

BERTH_URL is the server (http://127.0.0.1:8080), and BERTH_TOKEN the bearer token.
A token goes to another machine only over HTTPS, unless BERTH_PLAIN_HTTP is 1.`,
		SilenceErrors: true, SilenceUsage: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			// Cobra checks required flags only after this hook, too late to count as a fault of usage.
			err := cmp.Or(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups(), a.checkSettings(address))
			started = err == nil
			return err
		},
	}
	root.PersistentFlags().StringVar(&a.cluster, "cluster", "default", "the `name` of the cluster")
	root.PersistentFlags().StringVarP(&a.output, "output", "o", "table", "the `format` of the answer: table or json")
	root.AddCommand(a.placeCommand(), a.explainCommand(), a.whatIfCommand(), a.applyCommand(), a.watchCommand(), a.configCommand(), a.queuesCommand())
	root.AddCommand(a.nodesCommand(), a.requestsCommand(), a.tasksCommand(), a.volumesCommand(), a.drainsCommand())
	root.AddCommand(a.servicesCommand(), a.podsCommand(), a.reservationsCommand(), a.propertiesCommand())
	root.AddCommand(a.exportCommand(), a.importCommand(), a.checkCommand(), a.simulateCommand(), a.tokensCommand(), a.clustersCommand())
	a.addCompletions(root)
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		return exitInterrupted
	case !started || errors.As(err, new(usageError)):
		fmt.Fprintf(stderr, "berth: %v\nSee %s --help.\n", err, cmd.CommandPath())
		return exitUsage
	}
	return report(stderr, err)
}

// connect makes the client, which calls nothing yet. Every call goes to the cluster that the flags then name.
func (a *app) connect(address, token string, plainHTTP bool) (err error) {
	withToken := client.WithToken
	if plainHTTP {
		withToken = client.WithPlainToken
	}
	a.api, err = client.New(address, "", withToken(token), client.WithRequestEditorFn(func(ctx context.Context, request *http.Request) error {
		return client.Query("cluster", a.cluster)(ctx, request)
	}))
	return err
}

func (a *app) checkSettings(address string) error {
	switch server, err := url.Parse(address); {
	case a.output != "table" && a.output != "json":
		return errors.New("--output must be table or json")
	case a.cluster == "":
		return errors.New("--cluster must not be empty")
	case err != nil || server.Host == "" || server.Scheme != "http" && server.Scheme != "https":
		return errors.New("BERTH_URL must be a URL such as https://berth.example:8080")
	}
	return nil
}
