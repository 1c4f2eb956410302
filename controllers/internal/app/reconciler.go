// Package app reconciles Apps.
//
// A pass goes down the chain from Build to Release to AppWorkloads, Services and routes, and then runs the
// schedules. Each link has a file of its own. A link that is held up says why, and the rest go on with what is
// already there: a failed build does not keep an app from being scaled.
package app

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/tools/events"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"quartet.dev/controllers/internal/child"
	"quartet.dev/controllers/internal/config"
	"quartet.dev/controllers/internal/event"
	"quartet.dev/controllers/internal/route"
	"quartet.dev/model/v1alpha1"
)

// +kubebuilder:rbac:groups=quartet.dev,resources=apps,verbs=get;list;watch
// +kubebuilder:rbac:groups=quartet.dev,resources=apps/status;releases/status,verbs=update
// +kubebuilder:rbac:groups=quartet.dev,resources=apps/finalizers;releases/finalizers,verbs=update
// +kubebuilder:rbac:groups=quartet.dev,resources=builds,verbs=get;list;watch;create;patch
// +kubebuilder:rbac:groups=quartet.dev,resources=releases;tasks,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=quartet.dev,resources=appworkloads,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups="",resources=services,verbs=get;list;watch;create;update;patch;delete

// Settings are the installation's part in every App.
type Settings struct {
	RegistryRepository   string
	RegistrySecret       string
	BuildController      string
	WorkloadController   string
	ProcessResources     v1alpha1.Resources
	ReleaseHistoryLimit  int
	ScheduleHistoryLimit int
}

// Reconciler reconciles Apps.
type Reconciler struct {
	Settings
	Client   child.Client
	Config   *config.Reader
	Router   *route.Router
	Recorder events.EventRecorder
	Clock    clock.PassiveClock
}

// Reconcile makes one pass over an App.
func (r *Reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	app := &v1alpha1.App{}
	if err := r.Client.Get(ctx, request.NamespacedName, app); err != nil || app.DeletionTimestamp != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}

	p := &pass{Reconciler: r, app: app, before: app.Status.DeepCopy(), now: r.Clock.Now()}
	if err := p.run(ctx); err != nil {
		return child.Result(0, err)
	}
	if !equality.Semantic.DeepEqual(p.before, &app.Status) {
		if err := r.Client.Report(ctx, app); err != nil {
			return child.Result(0, err)
		}
		p.events.Send(r.Recorder, app)
	}

	if p.wake.IsZero() {
		return reconcile.Result{}, nil
	}
	return child.Result(max(p.wake.Sub(r.Clock.Now()), time.Millisecond), nil)
}

// pass is one pass over one App. It changes the App's status as it goes.
type pass struct {
	*Reconciler
	app    *v1alpha1.App
	before *v1alpha1.AppStatus
	now    time.Time

	// verdicts are what keeps the App from being ready.
	verdicts []verdict
	events   event.Batch
	// wake is when the App needs a pass even if nothing changes.
	wake time.Time
}

func (p *pass) run(ctx context.Context) error {
	p.app.Status.ObservedGeneration = p.app.Generation
	var workloads v1alpha1.AppWorkloadList
	if err := p.Client.List(ctx, &workloads, child.Of(p.app)); err != nil {
		return err
	}

	build, err := p.syncBuild(ctx)
	if err != nil {
		return err
	}
	releases, err := p.syncReleases(ctx, build, workloads.Items)
	if err != nil {
		return err
	}
	// From here on a verdict is about what serves. News of its successor comes first: an App whose fix is being
	// built is not stalled.
	coming := len(p.verdicts)

	running, err := p.syncWorkloads(ctx, releases, workloads.Items)
	if err != nil {
		return err
	}
	if err := p.tidyReleases(ctx, releases, running, len(p.verdicts) == coming); err != nil {
		return err
	}
	if err := p.syncNetwork(ctx, running); err != nil {
		return err
	}
	if err := p.syncSchedules(ctx); err != nil {
		return err
	}

	if coming > 0 {
		p.verdicts = p.verdicts[:coming]
	}
	p.conclude()
	return nil
}

// hold records something that keeps the App from being ready.
func (p *pass) hold(v verdict) {
	p.verdicts = append(p.verdicts, v)
}

// tolerate turns an obstacle into a verdict, so that the pass can go on. It returns any other error.
func (p *pass) tolerate(err error) error {
	obstacle, ok := errors.AsType[*child.Obstacle](err)
	if !ok {
		return err
	}
	p.hold(obstructed(obstacle))
	p.wakeAt(p.now.Add(child.RetryObstacle))
	return nil
}

func (p *pass) wakeAt(at time.Time) {
	if !at.IsZero() && (p.wake.IsZero() || at.Before(p.wake)) {
		p.wake = at
	}
}

// childMeta returns the metadata of one of an App's children.
func childMeta(app *v1alpha1.App, name string, own labels.Set) metav1.ObjectMeta {
	return child.Meta("App", app, name, labels.Merge(own, labels.Set{v1alpha1.LabelApp: app.Name}))
}
