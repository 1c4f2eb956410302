package build

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"quartet.dev/image-builder/internal/buildpod"
	"quartet.dev/image-builder/internal/queue"
	"quartet.dev/model/v1alpha1"
)

const (
	// lostAfter is when a deleted pod stops counting. One on a lost node is never confirmed gone.
	lostAfter = time.Minute
	// idleAfter is when a pod that cannot start stops holding up other namespaces. It leaves an autoscaler time to add a node.
	idleAfter = 2 * time.Minute
)

// admissions makes decisions one at a time, and remembers each until the cache shows it. That is all it
// remembers: who runs and who waits is counted from API objects.
type admissions struct {
	sync.Mutex
	unseen map[types.UID]*v1alpha1.Build
}

// withdraw takes back the admission of a pass whose status was not written.
func (a *admissions) withdraw(p *pass) {
	a.Lock()
	defer a.Unlock()
	if p.admitted {
		delete(a.unseen, p.build.UID)
	}
}

// inLine reports a Build that is ready for its pods, and waits only for its turn.
func inLine(build *v1alpha1.Build) bool {
	reason := build.Status.Cause(v1alpha1.ConditionSucceeded).Reason
	return (reason == v1alpha1.ReasonQueued || reason == v1alpha1.ReasonWaitingForCache) && build.DeletionTimestamp == nil
}

// enqueue names a Build's pods once it is its turn. They are created only after that is stored, so that a crash
// in between cannot leave pods that nobody counts.
func (p *pass) enqueue(ctx context.Context) error {
	p.admissions.Lock()
	defer p.admissions.Unlock()
	state, err := p.queueState(ctx)
	if err != nil {
		return err
	}
	if _, admitted := p.admissions.unseen[p.build.UID]; admitted {
		// The cache is behind, and its next event brings another pass.
		p.build.Status = *p.stored.Status.DeepCopy()
		return nil
	}
	// A twin that arrived together with this Build may have been admitted since it last looked.
	twins, err := p.twins(ctx)
	if err != nil {
		return err
	}
	for _, other := range p.admissions.unseen {
		if other.Namespace == p.build.Namespace && fingerprintOf(other) == fingerprintOf(p.build) {
			twins = append(twins, *other)
			// No event tells of an admission that is withdrawn.
			p.before(p.now.Add(time.Second))
		}
	}
	if p.awaitTwin(twins) {
		return nil
	}

	self := p.entry(p.build)
	state.Waiting = append(state.Waiting, self)
	if admitted, cause := state.Admits(self); !admitted {
		// Until the free place is taken, the pass over each Build that waits goes through the whole queue.
		if next, found := state.Next(); found {
			p.hurry(client.ObjectKey{Namespace: next.Namespace, Name: next.Name})
		}
		p.wait(cause)
		return nil
	}

	platforms := p.build.Status.Inputs.Platforms
	if platforms == nil {
		platforms = []v1alpha1.Platform{""}
	}
	for _, platform := range platforms {
		p.build.Status.Pods = append(p.build.Status.Pods, v1alpha1.BuildPod{Name: buildpod.Name(p.build, platform, 1), Platform: platform, Attempt: 1})
	}
	p.start()
	p.wait(buildpod.Starting().Cause)
	p.admitted = true
	p.admissions.unseen[p.build.UID] = p.build.DeepCopy()
	return nil
}

func (p *pass) entry(build *v1alpha1.Build) queue.Entry {
	entry := queue.Entry{Namespace: build.Namespace, Name: build.Name, Created: build.CreationTimestamp.Time}
	for _, platform := range build.Status.Inputs.Platforms {
		if cache := p.CacheName(build, platform); cache != "" {
			entry.Caches = append(entry.Caches, cache)
		}
	}
	return entry
}

// queueState returns the queue without this Build in it.
func (p *pass) queueState(ctx context.Context) (queue.State, error) {
	state := queue.State{Limit: p.MaxRunning, LastStart: map[string]time.Time{p.build.Namespace: {}}}
	running, err := p.running(ctx)
	if err != nil {
		return state, err
	}
	if state.Running = slices.Collect(maps.Values(running)); !state.HasRoom(p.build.Namespace) {
		return state, nil
	}

	pending, err := builds(ctx, p.client, metav1.NamespaceAll, byStage, stagePending)
	if err != nil {
		return state, err
	}
	for i := range pending {
		build := &pending[i]
		if _, started := running[build.UID]; !started && inLine(build) && build.UID != p.build.UID {
			state.Waiting = append(state.Waiting, p.entry(build))
			state.LastStart[build.Namespace] = time.Time{}
		}
	}
	for namespace := range state.LastStart {
		started, err := builds(ctx, p.client, namespace, byStage, stageStarted)
		if err != nil {
			return state, err
		}
		for i := range started {
			state.LastStart[namespace] = latest(state.LastStart[namespace], started[i].Status.StartTime)
		}
	}
	return state, nil
}

// running returns the Builds that hold a place: those that have been admitted, and those that have ended or been
// deleted while their pods have not.
func (p *pass) running(ctx context.Context) (map[types.UID]queue.Entry, error) {
	running := map[types.UID]queue.Entry{}
	// These come first. The other way round, a Build could pass from here to the list between the two looks.
	for uid, admitted := range p.admissions.unseen {
		var seen v1alpha1.Build
		if err := p.client.Get(ctx, client.ObjectKeyFromObject(admitted), &seen); client.IgnoreNotFound(err) != nil {
			return nil, err
		}
		if seen.UID == uid && seen.Status.Pods == nil && !seen.Status.Phase.Finished() {
			running[uid] = p.entry(admitted)
		} else {
			delete(p.admissions.unseen, uid)
		}
	}

	admitted, err := builds(ctx, p.client, metav1.NamespaceAll, byStage, stageRunning)
	if err != nil {
		return nil, err
	}
	for i := range admitted {
		entry := p.entry(&admitted[i])
		entry.Idle = stuck(&admitted[i])
		running[admitted[i].UID] = entry
	}

	var pods corev1.PodList
	if err := p.client.List(ctx, &pods, client.MatchingFields{byStage: stageRunning}, client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	for i := range pods.Items {
		pod := &pods.Items[i]
		if pod.DeletionTimestamp != nil && !p.before(pod.DeletionTimestamp.Add(lostAfter)) {
			continue
		}
		entry := running[buildOf(pod)]
		entry.Namespace, entry.Name = pod.Namespace, pod.Labels[v1alpha1.LabelBuild]
		if entry.Idle {
			_, troubled := v1alpha1.PodTrouble(pod)
			entry.Idle = troubled && !p.before(pod.CreationTimestamp.Add(idleAfter))
		}
		if cache := pod.Labels[buildpod.LabelCache]; cache != "" {
			entry.Caches = append(entry.Caches, cache)
		}
		running[buildOf(pod)] = entry
	}
	return running, nil
}

func latest(moment time.Time, other *metav1.Time) time.Time {
	if other != nil && other.After(moment) {
		return other.Time
	}
	return moment
}
