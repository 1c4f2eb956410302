package task

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"quartet.dev/controllers/internal/release"
	"quartet.dev/model/v1alpha1"
)

// The origins of a Task.
const (
	byUser     = "user"
	byRelease  = "release"
	bySchedule = "schedule"
)

var finishedTasks = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
	Name: "quartet_controllers_tasks_finished_total",
	Help: "Tasks that have ended, by what made them (release, schedule or user) and by phase.",
}, []string{"origin", "phase"})

// A series that first appears at 1 shows no increase, so an alert would miss the first failure.
func init() {
	for _, origin := range []string{byUser, byRelease, bySchedule} {
		for _, phase := range []v1alpha1.Phase{v1alpha1.PhaseSucceeded, v1alpha1.PhaseFailed, v1alpha1.PhaseCanceled} {
			finishedTasks.WithLabelValues(origin, string(phase))
		}
	}
}

func recordFinished(task *v1alpha1.Task) {
	origin := byUser
	if owner := metav1.GetControllerOfNoCopy(task); owner != nil && owner.Kind == release.Kind {
		origin = byRelease
	} else if task.Labels[v1alpha1.LabelSchedule] != "" {
		origin = bySchedule
	}
	finishedTasks.WithLabelValues(origin, string(task.Status.Phase)).Inc()
}
