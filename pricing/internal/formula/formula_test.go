package formula

import (
	"math/big"
	"testing"
)

func FuzzFormula(f *testing.F) {
	f.Add("0.5 * max(ceil(cores / 8), floor(memory_gib / 64), min(gpus, 2)) + (1 / node_gpus)")
	f.Add("cpus - 1")
	var values Values
	for i := range values {
		values[i] = big.NewRat(int64(i%4)*7, 3)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if formula, err := Parse(text); err == nil {
			if rate, _ := formula.Eval(&values); rate.Sign() < 0 || formula.Show(&values) == "" {
				t.Errorf("%q gives %v, shown as %q", text, rate, formula.Show(&values))
			}
		}
	})
}
