// Package formula reads and evaluates a rule's rate, such as max(cpus, ceil(memory_gib / 2)), in exact fractions.
package formula

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"corehours/internal/event"
)

// Variable is a quantity that a formula can name.
type Variable int

// The variables: what the run holds, what its nodes have, and the one as a part of the other.
const (
	Nodes Variable = iota
	CPUs
	Cores
	MemoryGiB
	GPUs
	NodeCPUs
	NodeCores
	NodeMemoryGiB
	NodeGPUs
	CPUFraction
	MemoryFraction
	GPUFraction
	Billing
	count
)

var names = [count]string{
	"nodes", "cpus", "cores", "memory_gib", "gpus", "node_cpus", "node_cores", "node_memory_gib", "node_gpus",
	"cpu_fraction", "memory_fraction", "gpu_fraction", "billing",
}

var drivers = [count]event.Driver{
	CPUs: event.ByCores, Cores: event.ByCores, CPUFraction: event.ByCores,
	MemoryGiB: event.ByMemory, MemoryFraction: event.ByMemory,
	GPUs: event.ByGPUs, GPUFraction: event.ByGPUs,
}

// Values gives every variable a value.
type Values [count]*big.Rat

// maxLength keeps the numbers that a formula can make small.
const maxLength = 500

// Formula is a tree of operations. A leaf has a constant or names a variable.
type Formula struct {
	op       string
	args     []Formula
	constant *big.Rat
	variable Variable
}

var decimalComma = regexp.MustCompile(`\d+,\d+`)

// Parse reads a formula made of numbers, variables, + * /, brackets, max, min, ceil and floor.
// There is no minus, so no rate is negative.
func Parse(text string) (Formula, error) {
	if len(text) > maxLength {
		return Formula{}, fmt.Errorf("it is longer than the limit of %d characters", maxLength)
	}
	for _, at := range decimalComma.FindAllStringIndex(text, -1) {
		number := text[at[0]:at[1]]
		if _, err := parse(text[:at[0]] + strings.Replace(number, ",", ".", 1) + text[at[1]:]); err == nil {
			return Formula{}, fmt.Errorf("%s may be one number with a decimal comma, or two; "+
				"write decimals with a point, and put a blank after a comma between numbers", number)
		}
	}
	return parse(text)
}

func parse(text string) (Formula, error) {
	if strings.Contains(text, "//") || strings.Contains(text, "/*") || strings.Contains(text, ";") {
		return Formula{}, errors.New("//, /* and ; are no part of a formula; to divide and round down, write floor(a / b)")
	}
	expr, err := parser.ParseExpr(strings.ToLower(strings.Join(strings.Fields(text), " ")))
	if err != nil {
		return Formula{}, errors.New("it is not arithmetic such as max(cpus, memory_gib / 4)")
	}
	return build(expr)
}

func build(expr ast.Expr) (Formula, error) {
	switch e := expr.(type) {
	case *ast.BasicLit:
		if n, ok := new(big.Rat).SetString(e.Value); ok && strings.Trim(e.Value, "0123456789.") == "" {
			return Formula{constant: n}, nil
		}
	case *ast.Ident:
		if i := slices.Index(names[:], e.Name); i >= 0 {
			return Formula{variable: Variable(i)}, nil
		}
		return Formula{}, fmt.Errorf("%s is not one of %s", e.Name, strings.Join(names[:], ", "))
	case *ast.ParenExpr:
		return operation("", e.X)
	case *ast.BinaryExpr:
		if e.Op == token.ADD || e.Op == token.MUL || e.Op == token.QUO {
			return operation(e.Op.String(), e.X, e.Y)
		}
	case *ast.CallExpr:
		if f, ok := e.Fun.(*ast.Ident); ok {
			several, one := f.Name == "max" || f.Name == "min", f.Name == "ceil" || f.Name == "floor"
			if several && len(e.Args) > 1 || one && len(e.Args) == 1 {
				return operation(f.Name, e.Args...)
			}
		}
	}
	return Formula{}, errors.New("only decimal numbers, + * /, max(a, b), min(a, b), ceil(a) and floor(a) can be used")
}

func operation(op string, args ...ast.Expr) (Formula, error) {
	f := Formula{op: op}
	for _, arg := range args {
		built, err := build(arg)
		if err != nil {
			return Formula{}, err
		}
		f.args = append(f.args, built)
	}
	return f, nil
}

// Eval returns the rate and the resource that decided it, if any did. Dividing by zero gives zero:
// a node without GPUs adds nothing for them.
func (f Formula) Eval(values *Values) (*big.Rat, event.Driver) {
	switch {
	case f.constant != nil:
		return f.constant, ""
	case f.args == nil:
		return values[f.variable], drivers[f.variable]
	}
	value, driver := f.args[0].Eval(values)
	if f.op == "ceil" || f.op == "floor" {
		whole := new(big.Int).Quo(value.Num(), value.Denom())
		if f.op == "ceil" && !value.IsInt() {
			whole.Add(whole, big.NewInt(1))
		}
		return new(big.Rat).SetInt(whole), driver
	}
	for _, arg := range f.args[1:] {
		next, nextDriver := arg.Eval(values)
		order := next.Cmp(value)
		wins := order > 0 && (f.op == "max" || f.op == "+") || order < 0 && f.op == "min"
		tiedCores := order == 0 && nextDriver == event.ByCores && f.op == "max"
		if nextDriver != "" && (driver == "" && f.op != "max" || wins || tiedCores) {
			driver = nextDriver
		}
		switch {
		case f.op == "+":
			value = new(big.Rat).Add(value, next)
		case f.op == "*", f.op == "/" && next.Sign() == 0:
			value = new(big.Rat).Mul(value, next)
		case f.op == "/":
			value = new(big.Rat).Quo(value, next)
		case wins:
			value = next
		}
	}
	return value, driver
}

// Show writes the formula with the values put in, or with the variables' names when there are none.
func (f Formula) Show(values *Values) string {
	switch {
	case f.constant != nil:
		return Decimal(f.constant)
	case f.args == nil && values == nil:
		return names[f.variable]
	case f.args == nil:
		return Decimal(values[f.variable])
	}
	args := make([]string, len(f.args))
	for i, arg := range f.args {
		args[i] = arg.Show(values)
	}
	if len(f.op) == 1 {
		return strings.Join(args, " "+strings.Replace(f.op, "*", "x", 1)+" ")
	}
	return f.op + "(" + strings.Join(args, ", ") + ")"
}

// Decimal writes a number to six places, less its trailing zeros.
func Decimal(n *big.Rat) string {
	f, _ := strconv.ParseFloat(n.FloatString(6), 64)
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// BySize reports whether the cores or the memory that a run holds enter the formula.
func (f Formula) BySize() bool {
	return f.Names(CPUs, Cores, CPUFraction, MemoryGiB, MemoryFraction, Billing)
}

// IsSum reports whether the formula needs brackets before it is multiplied.
func (f Formula) IsSum() bool { return f.op == "+" }

// Names reports whether any of the variables is in the formula.
func (f Formula) Names(variables ...Variable) bool {
	if f.constant == nil && f.args == nil {
		return slices.Contains(variables, f.variable)
	}
	return slices.ContainsFunc(f.args, func(arg Formula) bool { return arg.Names(variables...) })
}
