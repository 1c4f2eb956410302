package app

import (
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"quartet.dev/controllers/internal/child"
	"quartet.dev/controllers/internal/config"
	"quartet.dev/controllers/internal/release"
	"quartet.dev/controllers/internal/route"
	"quartet.dev/controllers/internal/wave"
	"quartet.dev/model/v1alpha1"
)

// observed is all that decide knows of the cluster. decide changes none of it.
type observed struct {
	// app has the status that the last reconcile stored.
	app *v1alpha1.App

	builds    []v1alpha1.Build
	releases  []v1alpha1.Release
	workloads []v1alpha1.AppWorkload
	services  []corev1.Service
	routing   route.Observed

	// orphans were made for an App of this name, and have no owner.
	orphans []client.Object

	// claims are those that the App's volumes name, whoever made them.
	claims []corev1.PersistentVolumeClaim
	// autoscalers are the App's own, and otherAutoscalers those that someone has pointed at the App.
	autoscalers, otherAutoscalers []autoscalingv2.HorizontalPodAutoscaler

	// tasks are the runs of the App's schedules, and the Task of a release command whose outcome is open.
	tasks []v1alpha1.Task
	// releaseTaskBehind is true if that Task's status lags behind its workload's.
	releaseTaskBehind bool
	// taskReleases are the releases that unfinished Tasks use.
	taskReleases []int64

	// config is what the App's spec refers to.
	config config.State
	// releaseConfig is the same for each release that may be the current one, by number.
	releaseConfig map[int64]config.State

	// turn is what the App may do about the base update in its status.
	turn wave.Turn

	// attempts are the writes of this reconcile so far.
	attempts child.Attempts
}

// record takes in the result of a write.
func (o *observed) record(verb child.Verb, stored client.Object) {
	o.orphans = slices.DeleteFunc(slices.Clone(o.orphans), sameAs(stored))
	switch stored := stored.(type) {
	case *v1alpha1.App:
		o.app = stored
	case *v1alpha1.Build:
		o.builds = afterWrite(o.builds, verb, stored)
	case *v1alpha1.Release:
		o.releases = afterWrite(o.releases, verb, stored)
	case *v1alpha1.AppWorkload:
		o.workloads = afterWrite(o.workloads, verb, stored)
	case *v1alpha1.Task:
		o.tasks = afterWrite(o.tasks, verb, stored)
	case *corev1.Service:
		o.services = afterWrite(o.services, verb, stored)
	case *corev1.PersistentVolumeClaim:
		o.claims = afterWrite(o.claims, verb, stored)
	case *autoscalingv2.HorizontalPodAutoscaler:
		o.autoscalers = afterWrite(o.autoscalers, verb, stored)
	case *gatewayv1.HTTPRoute:
		o.routing.Routes = afterWrite(o.routing.Routes, verb, stored)
	case *networkingv1.Ingress:
		o.routing.Ingresses = afterWrite(o.routing.Ingresses, verb, stored)
	}
}

func afterWrite[T any, P child.Object[T]](items []T, verb child.Verb, stored P) []T {
	others := slices.DeleteFunc(slices.Clone(items), func(item T) bool { return P(&item).GetName() == stored.GetName() })
	if verb == child.Delete {
		return others
	}
	return append(others, *stored)
}

// buildNumber is that of the newest Build. The status remembers it, so that deleting that Build does not bring an
// older image back.
func (o *observed) buildNumber() int64 {
	number := o.app.Status.BuildNumber
	for i := range o.builds {
		number = max(number, buildNumber(o.app, &o.builds[i]))
	}
	return number
}

// reportedBuildNumber is buildNumber for the status and the record. They leave out a base update that has no status yet:
// to forget it loses nothing, and a quick one then costs the App no write of its own.
func (o *observed) reportedBuildNumber() int64 {
	number := o.buildNumber()
	newest := child.Named(o.builds, buildMeta(o.app, number).Name)
	if newest != nil && newest.Spec.BaseUpdate != nil && newest.Status.Phase == "" && number == o.app.Status.BuildNumber+1 {
		return o.app.Status.BuildNumber
	}
	return number
}

// latestRelease is the number of the newest Release that exists or has existed.
func (o *observed) latestRelease() int64 {
	number := o.app.Status.LatestRelease
	for i := range o.releases {
		number = max(number, o.releases[i].Spec.Number)
	}
	return number
}

// servingRelease is the number of the last release on which all instances were ready, or 0. A status from before
// servingRelease has to take it from the Releases.
func (o *observed) servingRelease() int64 {
	if serving := o.app.Status.ServingRelease; serving != 0 {
		return serving
	}
	history := release.NewHistory(o.releases)
	if current := history.Find(o.app.Status.Release); current != nil && current.Status.Served {
		return current.Spec.Number
	}
	return history.LastServed()
}

// servingRestartToken is the token that the serving release last had.
func (o *observed) servingRestartToken() string {
	if status := o.app.Status; status.Release == o.servingRelease() {
		return status.RestartToken
	}
	return o.app.Status.ServingRestartToken
}
