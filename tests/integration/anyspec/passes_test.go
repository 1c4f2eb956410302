package anyspec_test

import (
	"encoding/json"
	"sync"

	"github.com/go-logr/logr"
	"github.com/go-logr/logr/funcr"
	. "github.com/onsi/ginkgo/v2"
)

// subject is what a pass is over.
type subject struct{ Controller, Namespace, Name string }

// tally counts the passes over each object. Only controller-runtime's log tells them apart: its metrics are sums.
type tally struct {
	mu     sync.Mutex
	counts map[subject]int
}

var passes = tally{counts: map[subject]int{}}

func (t *tally) logger() logr.Logger {
	return funcr.NewJSON(func(line string) {
		var entry struct {
			subject
			Level int
			Msg   string
		}
		switch err := json.Unmarshal([]byte(line), &entry); {
		case err != nil || entry.Level == 0:
			GinkgoWriter.Println(line)
		case entry.Msg == "Reconciling":
			t.mu.Lock()
			defer t.mu.Unlock()
			t.counts[entry.subject]++
		}
	}, funcr.Options{Verbosity: 5})
}

// take returns the counts since it was last called.
func (t *tally) take() map[subject]int {
	t.mu.Lock()
	defer t.mu.Unlock()
	counts := t.counts
	t.counts = map[subject]int{}
	return counts
}
