// Package jobs talks to registries and git servers outside the reconciler, so that a slow one holds up no worker.
//
// Nothing here needs to survive a restart: a job can be done twice, and its result ends up in a Build's status.
package jobs

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"

	"quartet.dev/image-builder/internal/fault"
)

const (
	// laneWidth bounds the memory and the connections that a burst of Builds takes.
	laneWidth = 16

	firstBackOff = time.Second
	lastBackOff  = time.Minute
)

// Owner is the Build that a job works for.
type Owner struct {
	types.NamespacedName
	UID types.UID
	// Lane names the servers that the jobs talk to. Only jobs of one lane ever wait for each other.
	Lane string
	// Priority is the one to wake the Build with.
	Priority int
}

// Result is how far a job has come. Before it is done, Err is what made the last attempt fail.
type Result[T any] struct {
	// Began is when the job was started, or the zero time if it has not been.
	Began time.Time
	Done  bool
	Value T
	Err   error
}

// Runner runs jobs, and keeps their results until it is told to forget them.
type Runner struct {
	ctx   context.Context
	clock clock.PassiveClock
	wake  func(Owner)

	mu     sync.Mutex
	owners map[types.NamespacedName]map[string]*job
	lanes  map[string]*lane
}

type job struct {
	owner  types.UID
	cancel func()
	// result is a Result[T], of the job's own T.
	result any
}

type lane struct {
	slots chan struct{}
	users int
}

// NewRunner returns a runner whose jobs end with ctx. It calls wake whenever a result changes.
func NewRunner(ctx context.Context, clock clock.PassiveClock, wake func(Owner)) *Runner {
	return &Runner{ctx: ctx, clock: clock, wake: wake, owners: map[types.NamespacedName]map[string]*job{}, lanes: map[string]*lane{}}
}

// Look returns how far the owner's job of a name has come.
func Look[T any](r *Runner, owner Owner, name string) (result Result[T]) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if j := r.owners[owner.NamespacedName][name]; j != nil && j.owner == owner.UID {
		result = j.result.(Result[T])
	}
	return result
}

// Start starts the owner's job of a name unless it has been started, and returns at once. A job that meets a
// transient fault is repeated with growing pauses, until it is forgotten.
func Start[T any](r *Runner, owner Owner, name string, work func(context.Context) (T, error)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch j := r.owners[owner.NamespacedName][name]; {
	case j != nil && j.owner == owner.UID:
		return
	case j != nil:
		// It worked for an earlier Build of this name.
		j.cancel()
	case r.owners[owner.NamespacedName] == nil:
		r.owners[owner.NamespacedName] = map[string]*job{}
	}
	began := r.clock.Now()
	ctx, cancel := context.WithCancel(r.ctx)
	j := &job{owner: owner.UID, cancel: cancel, result: Result[T]{Began: began}}
	r.owners[owner.NamespacedName][name] = j

	go func() {
		for pause := firstBackOff; ; pause = min(2*pause, lastBackOff) {
			result := attempt(ctx, r, owner.Lane, work)
			if ctx.Err() != nil {
				return
			}
			result.Began = began
			r.mu.Lock()
			j.result = result
			r.mu.Unlock()
			r.wake(owner)
			if result.Done {
				return
			}
			select {
			case <-time.After(pause):
			case <-ctx.Done():
				return
			}
		}
	}()
}

func attempt[T any](ctx context.Context, r *Runner, laneName string, work func(context.Context) (T, error)) (result Result[T]) {
	slots, leave := r.join(laneName)
	defer leave()
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	case <-ctx.Done():
		return result
	}

	// Jobs parse what tenants' servers send, and one bad answer must not stop every Build.
	defer func() {
		if cause := recover(); cause != nil {
			result = Result[T]{Err: fmt.Errorf("panic: %v", cause)}
		}
	}()
	value, err := work(ctx)
	return Result[T]{Done: err == nil || !fault.Transient(fault.Reason(err)), Value: value, Err: err}
}

func (r *Runner) join(name string) (slots chan struct{}, leave func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	l := r.lanes[name]
	if l == nil {
		l = &lane{slots: make(chan struct{}, laneWidth)}
		r.lanes[name] = l
	}
	l.users++
	return l.slots, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if l.users--; l.users == 0 {
			delete(r.lanes, name)
		}
	}
}

// Forget stops a Build's jobs, except those of some names, and drops their results.
func (r *Runner) Forget(build types.NamespacedName, except ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for name, j := range r.owners[build] {
		if !slices.Contains(except, name) {
			j.cancel()
			delete(r.owners[build], name)
		}
	}
	if len(r.owners[build]) == 0 {
		delete(r.owners, build)
	}
}
