package wholefile

import (
	"os"
	"sync"
)

// paths are the drafts and scratch folders of this process.
type paths struct {
	sync.Mutex
	all map[string]bool
}

var unfinished = paths{all: map[string]bool{}}

func (p *paths) add(path string) {
	p.Lock()
	defer p.Unlock()
	p.all[path] = true
}

func (p *paths) forget(path string) {
	p.Lock()
	defer p.Unlock()
	delete(p.all, path)
}

func (p *paths) remove(path string) {
	_ = os.RemoveAll(path)
	p.forget(path)
}

// Scratch makes a private folder for passing work within parent, or among the system's temporary files.
func Scratch(parent string) (dir string, remove func(), err error) {
	dir, err = os.MkdirTemp(parent, ".corehours")
	if err != nil {
		return "", nil, err
	}
	unfinished.add(dir)
	return dir, func() { unfinished.remove(dir) }, nil
}

// Abandon removes every draft and scratch folder, for a process that is about to die of a signal.
// It keeps the lock, so that no new one is begun.
func Abandon() {
	unfinished.Lock()
	for path := range unfinished.all {
		_ = os.RemoveAll(path)
	}
}
