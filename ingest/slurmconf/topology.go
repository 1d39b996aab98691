package slurmconf

import (
	"fmt"
	"io"

	"corehours/scheduler/cluster"
)

// ReadTopology reads a topology.conf on its own, so its node names are not checked.
func ReadTopology(name string, text io.Reader) ([]cluster.Switch, error) {
	r := newReader()
	if err := r.source(name).read(name, text); err != nil {
		return nil, err
	}
	if len(r.switches) == 0 {
		return nil, fmt.Errorf("%s: there is no SwitchName line in it", name)
	}
	if err := r.buildSwitches(false); err != nil {
		return nil, err
	}
	return r.cluster.Switches, nil
}

func (r *reader) buildSwitches(checkNodes bool) error {
	position := map[string]int{}
	for i, v := range r.switches {
		s := cluster.Switch{Name: v.text("switchname"), Nodes: r.expand(&v, "nodes"), Switches: r.expand(&v, "switches")}
		_, seen := position[s.Name]
		if seen {
			v.fail("switchname", "the switch is already declared")
		}
		if v.has("nodes") == v.has("switches") {
			v.fail("switchname", "a switch needs either Nodes or Switches")
		}
		if v.err != nil {
			return v.err
		}
		if checkNodes {
			s.Nodes = r.known(s.Nodes, v.byKey["nodes"])
		}
		position[s.Name] = i
		r.cluster.Switches = append(r.cluster.Switches, s)
	}
	return r.checkTree(position)
}

// checkTree refuses a switch that is not declared, and one that is below itself.
func (r *reader) checkTree(position map[string]int) error {
	entered, done := make([]bool, len(r.switches)), make([]bool, len(r.switches))
	var visit func(int) error
	visit = func(i int) error {
		at := r.switches[i].byKey["switchname"]
		if done[i] {
			return nil
		} else if entered[i] {
			return at.errorf("switch %.60q is below itself", at.value)
		}
		entered[i] = true
		for _, name := range r.cluster.Switches[i].Switches {
			child, ok := position[name]
			if !ok {
				return at.errorf("no SwitchName line declares %.60q", name)
			}
			if err := visit(child); err != nil {
				return err
			}
		}
		done[i] = true
		return nil
	}
	for i := range r.switches {
		if err := visit(i); err != nil {
			return err
		}
	}
	return nil
}
