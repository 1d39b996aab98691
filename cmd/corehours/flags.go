package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"corehours/internal/app/guard"
	"corehours/internal/calendar"
)

// choice is a flag that takes one of a few words.
type choice struct {
	value   *string
	options []string
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return "string" }

func (c choice) Set(text string) error {
	if text = strings.ToLower(text); !slices.Contains(c.options, text) {
		return fmt.Errorf("choose one of %s", strings.Join(c.options, ", "))
	}
	*c.value = text
	return nil
}

// choiceFlag adds a flag that takes one of options. The first is the default.
func choiceFlag(cmd *cobra.Command, name, usage string, options ...string) *string {
	value := options[0]
	cmd.Flags().Var(choice{&value, options}, name, usage+": "+strings.Join(options, ", "))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(options, cobra.ShellCompDirectiveNoFileComp)))
	return &value
}

// formatFlag adds --format.
func formatFlag(cmd *cobra.Command, formats ...string) *string {
	return choiceFlag(cmd, "format", "the output's `FORMAT`", formats...)
}

type quarterValue struct{ *calendar.Quarter }

func (q quarterValue) Set(text string) error { return q.UnmarshalText([]byte(text)) }
func (q quarterValue) Type() string          { return "QUARTER" }

func (q quarterValue) String() string {
	if q.Quarter == nil || *q.Quarter == 0 {
		return ""
	}
	return q.Quarter.String()
}

// quarterFlag adds --quarter. Its value stays zero when the flag is not given.
func quarterFlag(cmd *cobra.Command, usage string) *calendar.Quarter {
	q := new(calendar.Quarter)
	cmd.Flags().Var(quarterValue{q}, "quarter", usage)
	return q
}

const outputMark = "output"

// markOutputs names the flags that say where a command writes.
func markOutputs(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		cobra.CheckErr(cmd.Flags().SetAnnotation(name, outputMark, []string{}))
	}
}

// checkOutputs takes every other word of the command line for a file that may be read.
func (a *app) checkOutputs(cmd *cobra.Command, args []string) error {
	var outputs []string
	inputs := slices.Clone(args)
	cmd.Flags().Visit(func(f *pflag.Flag) {
		_, isOutput := f.Annotations[outputMark]
		list, isList := f.Value.(pflag.SliceValue)
		switch {
		case isOutput && f.Value.String() != "-":
			outputs = append(outputs, f.Value.String())
		case isList:
			inputs = append(inputs, list.GetSlice()...)
		default:
			inputs = append(inputs, f.Value.String())
		}
	})
	for _, path := range outputs {
		if err := guard.Output(a.sitePath, path, inputs...); err != nil {
			return err
		}
	}
	return nil
}
