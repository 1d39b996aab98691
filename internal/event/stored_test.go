package event

import "testing"

// Ledgers keep what is unsure about a run as a number, so a new one goes at the end of the list.
func TestDoubtsAreStoredData(t *testing.T) {
	released := []Uncertainty{MemRounded, MemRequested, HourRepeated, EndCut, SuspensionInside, SuspensionOutside, LimitUnknown}
	for bit, doubt := range released {
		if doubt != 1<<bit {
			t.Errorf("the doubt that was released as %d is now %d", 1<<bit, doubt)
		}
	}
}
