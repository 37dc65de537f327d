package main

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/berth/berth/client"
)

// noun returns a command that only groups verbs. Given anything else, it fails.
func noun(use, short string, verbs ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(verbs...)
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			return fmt.Errorf("%s has no command %q; it has %s", cmd.Name(), args[0], strings.Join(each(cmd.Commands(), (*cobra.Command).Name), ", "))
		}
		return nil
	}
	return cmd
}

// action is the work of a command.
type action = func(cmd *cobra.Command, args []string) error

// verb returns a command with one argument for each word of use after the first.
// A last word such as NODE... takes one or more, and [NODE...] any number.
func verb(use, short string, run action) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, RunE: run, Args: func(_ *cobra.Command, args []string) error {
		for i, arg := range args {
			switch name := argumentName(use, i); {
			case name == "":
				return fmt.Errorf("%q is one argument too many", arg)
			case arg == "" || arg == "." || arg == "..":
				// In a path these would name something else, such as the service in place of its pod.
				return fmt.Errorf("%s cannot be %q", name, arg)
			}
		}
		if len(args) < strings.Count(use, " ")-strings.Count(use, "[") {
			return fmt.Errorf("%s is missing", argumentName(use, len(args)))
		}
		return nil
	}}
}

// argumentName returns the word of a usage line that stands for an argument, or "" if there is none.
func argumentName(use string, index int) string {
	words := strings.Fields(use)[1:]
	if strings.Contains(use, "...") {
		index = min(index, len(words)-1)
	}
	if index >= len(words) {
		return ""
	}
	return strings.Trim(words[index], "[.]")
}

// call makes one call of the API from a command's arguments.
type call = func(ctx context.Context, args []string) (*http.Response, error)

// byID is the call of a method that takes the first argument, and nothing else.
func byID[P any](method func(context.Context, string, *P, ...client.RequestEditorFn) (*http.Response, error)) call {
	return func(ctx context.Context, args []string) (*http.Response, error) { return method(ctx, args[0], nil) }
}

// inService is the call of a method that takes a service and something in it.
func inService[P any](method func(context.Context, string, string, *P, ...client.RequestEditorFn) (*http.Response, error)) call {
	return func(ctx context.Context, args []string) (*http.Response, error) {
		return method(ctx, args[0], args[1], nil)
	}
}

// answer keeps the server's own JSON for scripts, since a float64 does not hold every amount.
type answer[T any] struct {
	value T
	text  jsontext.Value
}

func (r *answer[T]) UnmarshalJSON(text []byte) error {
	r.text = slices.Clone(text)
	return json.Unmarshal(text, &r.value)
}

func fetch[T any](ctx context.Context, c call, args ...string) (answer[T], error) {
	return client.Read[answer[T]](c(ctx, args)) //nolint:bodyclose // Read closes it
}

// persist is fetch for a call that is safe to repeat.
func persist[T any](ctx context.Context, c call, args ...string) (answer[T], error) {
	return client.Retry(ctx, func() (answer[T], error) { return fetch[T](ctx, c, args...) })
}

// show makes a call and prints its answer.
func show[T any](a *app, c call, rows func(T) [][]string) action {
	return func(cmd *cobra.Command, args []string) error {
		got, err := fetch[T](cmd.Context(), c, args...)
		if err != nil {
			return err
		}
		return a.print(cmd, got.text, rows(got.value)...)
	}
}

// done makes a call whose answer has nothing to show, and says what was done to the last argument.
func (a *app) done(c call, did, thing string) action {
	return func(cmd *cobra.Command, args []string) error {
		response, err := c(cmd.Context(), args)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		id := args[len(args)-1]
		return a.print(cmd, map[string]string{strings.ToLower(did): id}, say("%s the %s %s.", did, thing, id)...)
	}
}

// inTurn runs an action for each argument, up to the first that fails.
func inTurn(run action) action {
	return func(cmd *cobra.Command, args []string) error {
		for _, arg := range args {
			if err := run(cmd, []string{arg}); err != nil {
				return err
			}
		}
		return nil
	}
}

// destructive makes a verb ask first, unless it is a dry run. what has a %s for each argument.
func (a *app) destructive(what string, cmd *cobra.Command) *cobra.Command {
	yesFlag(cmd)
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		if given(cmd, "dry-run") {
			return nil
		}
		return a.confirm(cmd, fmt.Sprintf(what, each(args, func(arg string) any { return arg })...))
	}
	return cmd
}

func (a *app) confirm(cmd *cobra.Command, what string) error {
	switch {
	case given(cmd, "yes"):
		return nil
	case !terminal(cmd.InOrStdin()) || !terminal(cmd.ErrOrStderr()):
		return usageError("this " + what + "; give --yes to go on")
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "In the cluster %s, this %s. Go on? [y/N] ", plain(a.cluster), plain(what))
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n') // the end of input is a no
		typed <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-cmd.Context().Done():
		return cmd.Context().Err()
	case line := <-typed:
		if line != "y" && line != "yes" {
			return noError("it was not confirmed")
		}
		return nil
	}
}
