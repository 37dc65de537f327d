package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/berth/berth/client"
)

// parsed is a flag that is read as it is met, so that a fault in it is one of usage and names the flag.
type parsed func(text string) error

func (p parsed) Set(text string) error { return p(text) }
func (parsed) String() string          { return "" }
func (parsed) Type() string            { return "string" }

// optional adds a flag that sets a field only if it is given, since absent differs from empty.
func optional[T ~string](cmd *cobra.Command, field **T, name, usage string) {
	cmd.Flags().Var(parsed(func(text string) error {
		*field = new(T(text))
		return nil
	}), name, usage)
}

// refuseEmpty is for flags that narrow a command. Left empty by a variable that is not set, they would widen it.
func refuseEmpty(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		flag := cmd.Flags().Lookup(name)
		flag.Value = filled{flag.Value}
	}
}

type filled struct{ pflag.Value }

func (f filled) Set(text string) error {
	if text == "" {
		return usageError("it must not be empty")
	}
	return f.Value.Set(text)
}

// repeated adds a flag that adds an item to a list each time that it is given.
func repeated[T any](cmd *cobra.Command, list **[]T, name, usage string, parse func(string) (T, error)) {
	cmd.Flags().Var(parsed(func(text string) error {
		item, err := parse(text)
		*list = new(append(value(*list), item))
		return err
	}), name, usage+"; may be repeated")
}

// setPair reads NAME=VALUE into a map.
func setPair[V any](into map[string]V, text string, convert func(string) V) error {
	name, given, found := strings.Cut(text, "=")
	if name = strings.TrimSpace(name); !found || name == "" {
		return usageError("it must be NAME=VALUE")
	}
	if _, twice := into[name]; twice {
		return fmt.Errorf("%s is given twice", name)
	}
	into[name] = convert(given)
	return nil
}

// resourceFlags returns the amounts that its flags give. They stay text, for the server to read.
func resourceFlags(cmd *cobra.Command) client.Quantities {
	resources := client.Quantities{}
	for name, example := range map[string]string{"cpus": "2 or 500m", "mem": "4Gi, or 4096 in MiB", "disk": "100Gi", "gpus": "2"} {
		set := func(text string) error { return setPair(resources, name+"="+text, client.QuantityOf) }
		cmd.Flags().Var(parsed(set), name, "the `amount` of "+name+", such as "+example)
	}
	set := func(text string) error { return setPair(resources, text, client.QuantityOf) }
	cmd.Flags().Var(parsed(set), "resource", "any other resource, as `NAME=AMOUNT`; may be repeated")
	return resources
}

// describedBy adds --file, which takes the place of all the flags that the command has so far.
// It returns a function that hands on what the file describes, or without one what those flags made of spec.
func describedBy(cmd *cobra.Command, thing string, spec any) func(use func(object) error) error {
	var others []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { others = append(others, flag.Name) })
	file := cmd.Flags().StringP("file", "f", "", "a YAML or JSON `file` that describes the "+thing+" in place of flags; - is standard input")
	for _, other := range others {
		cmd.MarkFlagsMutuallyExclusive("file", other)
	}
	return func(use func(object) error) error {
		useJSON := func(document jsontext.Value) error {
			members, err := toObject(document)
			if err != nil {
				return err
			}
			return use(members)
		}
		switch {
		case cmd.Flags().Changed("file"):
			return withJSON(cmd, *file, useJSON)
		case !slices.ContainsFunc([]string{"cpus", "mem", "disk", "gpus", "resource", "profile"}, cmd.Flags().Changed):
			return usageError("give the " + thing + "'s size, as with --cpus and --mem, or a --file")
		}
		return useJSON(encode(spec))
	}
}

// ifGiven returns a flag's value, or nil if the command line lacks the flag.
func ifGiven[T any](cmd *cobra.Command, name string, value *T) *T {
	if !cmd.Flags().Changed(name) {
		return nil
	}
	return value
}

func ttlFlag(cmd *cobra.Command, seconds **int32, usage string) {
	cmd.Flags().Var(parsed(func(text string) error {
		ttl, err := time.ParseDuration(text)
		if err != nil || ttl <= 0 || ttl%time.Second != 0 || ttl/time.Second > math.MaxInt32 {
			return usageError("it must be a duration in whole seconds, such as 90s or 2h")
		}
		*seconds = new(int32(ttl / time.Second))
		return nil
	}), "ttl", usage)
}

func yesFlag(cmd *cobra.Command) {
	cmd.Flags().BoolP("yes", "y", false, "do not ask before data is destroyed")
}

func dryRunFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("dry-run", false, "show what would happen, and change nothing")
}

// given reports whether a command has a switch, and it is on.
func given(cmd *cobra.Command, name string) bool {
	flag := cmd.Flag(name)
	return flag != nil && flag.Value.String() == "true"
}

func trimmed(names []string) *[]string {
	return new(each(names, strings.TrimSpace))
}
