package faults_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"
	. "sigs.k8s.io/controller-runtime/pkg/envtest/komega"

	"quartet.dev/model/v1alpha1"
	"quartet.dev/tests/internal/cluster"
	"quartet.dev/tests/internal/match"
	"quartet.dev/tests/internal/plugin"
)

// maxRounds bounds each developer's pushes, and the tasks.
const maxRounds = 20

// team is a namespace whose apps are under steady requests, and whose developers keep pushing and running tasks.
type team struct {
	namespace  string
	ledger     ledger
	developers []*developer
	traffic    map[string]*cluster.Traffic
	// excused counts each app's requests that failed while Kubernetes could not keep its Service up to date.
	excused map[string]int
	// steps are those of all the tasks that have succeeded, as they sign the ledger.
	steps []string
}

// developer pushes one version after another of an app that serves its version's number.
type developer struct {
	*plugin.Shell
	namespace, app string
	strategy       v1alpha1.BuildStrategy
	// version is the last that went live.
	version int
}

func newTeam(ctx context.Context) *team {
	GinkgoHelper()
	t := &team{namespace: k8s.Namespace(ctx), traffic: map[string]*cluster.Traffic{}, excused: map[string]int{}}
	t.ledger = openLedger(ctx, t.namespace)
	t.traffic[t.ledger.app.Name] = k8s.StartTraffic(ctx, t.namespace, t.ledger.app.Name)
	t.developers = []*developer{t.hire("shop", v1alpha1.BuildStrategyRoutine), t.hire("blog", v1alpha1.BuildStrategyPod)}

	var first sync.WaitGroup
	for _, d := range t.developers {
		first.Go(func() {
			defer GinkgoRecover()
			d.push(func(time.Time) bool { return false })
		})
	}
	first.Wait()
	for _, d := range t.developers {
		t.traffic[d.app] = k8s.StartTraffic(ctx, t.namespace, d.app)
	}
	return t
}

func (t *team) hire(app string, strategy v1alpha1.BuildStrategy) *developer {
	GinkgoHelper()
	shell := plugin.NewShell(app, os.Getenv("KUBECONFIG"), "kubectl", "quartet")
	// With the same files, one app would reuse the other's image and build nothing.
	shell.Write("NAME", app)
	shell.Write("quartet.yaml", fmt.Sprintf(`spec:
  build: {layer: {base: %q}, strategy: %s}
  releaseCommand: %q
  processes:
    web: {command: %q}
`, busybox(), strategy,
		t.ledger.sign("migration/"+app+"/$QUARTET_RELEASE"),
		t.ledger.sign("instance/"+app+"/$QUARTET_RELEASE/$QUARTET_INSTANCE")+" || exit; "+serve))
	return &developer{Shell: shell, namespace: t.namespace, app: app, strategy: strategy}
}

// push takes the next version live. The plugin may fail only if something that it needs was away since it began, and
// never because the app did. The developer then pushes the same again.
func (d *developer) push(outageSince func(time.Time) bool) {
	GinkgoHelper()
	next := d.version + 1
	d.Write("index.html", fmt.Sprintln(next))
	Eventually(func() plugin.Result {
		began := time.Now()
		result := d.Run("push", "--namespace", d.namespace)
		if result.Code != 0 {
			Expect(result.Err).NotTo(ContainSubstring("is not ready"))
			Expect(outageSince(began)).To(BeTrue(), "a push failed with no outage:\n%s", result.Err)
		}
		return result
	}).WithPolling(time.Second).Should(HaveField("Code", 0))
	d.version = next
}

// runTask runs a task that fans out from a step whose file the others need.
func (t *team) runTask(ctx context.Context, name string) {
	GinkgoHelper()
	task := &v1alpha1.Task{ObjectMeta: named(t.namespace, name), Spec: v1alpha1.TaskSpec{App: t.ledger.app.Name}}
	task.Spec.Workspaces = []v1alpha1.Workspace{{Name: "scratch", MountPath: "/scratch", Size: new(resource.MustParse("1Mi"))}}
	var entries []string
	add := func(step, command string, after ...string) {
		entry := "step/" + name + "/" + step
		entries = append(entries, entry)
		task.Spec.Steps = append(task.Spec.Steps, v1alpha1.Step{
			Name: step, After: after, Workspaces: []string{"scratch"}, Run: v1alpha1.Run{Command: t.ledger.sign(entry) + " && " + command},
		})
	}
	add("export", "echo orders >/scratch/file && sleep 1")
	add("index", "grep orders /scratch/file", "export")
	add("report", "grep orders /scratch/file && sleep 1", "export")

	Eventually(func() error { return client.IgnoreAlreadyExists(k8s.Create(ctx, task)) }).Should(Succeed())
	Eventually(Object(task)).Should(HaveField("Status.Phase", Satisfy(v1alpha1.Phase.Finished)))
	Expect(task).To(match.HaveSucceeded())
	t.steps = append(t.steps, entries...)
}

// workThrough keeps the team at work for as long as a storm lasts, and returns once all that was begun has ended.
func (t *team) workThrough(ctx context.Context, s *storm) {
	var workers sync.WaitGroup
	defer workers.Wait()
	raging, calm := context.WithCancel(ctx)
	defer calm()
	repeat := func(work func(round int)) {
		workers.Go(func() {
			defer GinkgoRecover()
			for round := 1; round <= maxRounds && raging.Err() == nil; round++ {
				work(round)
			}
		})
	}

	for _, d := range t.developers {
		repeat(func(int) { d.push(s.outageSince) })
	}
	repeat(func(round int) { t.runTask(ctx, fmt.Sprint("pipeline-", round)) })
	s.rage(ctx, t)
}

// excuseStaleServices excuses the requests that fail from the start of an outage of the API server until the nodes have
// caught up. No rollout can help those, a Deployment's included. The ledger does not roll, and has no excuse.
func (t *team) excuseStaleServices(ctx context.Context, outage func()) {
	GinkgoHelper()
	tally := func(app string) cluster.Tally {
		tally, err := t.traffic[app].Tally(ctx)
		Expect(err).NotTo(HaveOccurred())
		return tally
	}
	var senders []client.ObjectKey
	failedBefore := map[string]int{}
	for _, d := range t.developers {
		senders = append(senders, t.traffic[d.app].Pod())
		failedBefore[d.app] = len(tally(d.app).Failures)
	}

	outage()
	awaitServices(ctx, senders...)

	for app, before := range failedBefore {
		// A request to a pod that has gone may still hang.
		answers := tally(app).Answers
		Eventually(ctx, t.traffic[app].Tally).Should(HaveField("Answers", Not(Equal(answers))))
		t.excused[app] = len(tally(app).Failures) - before
	}
}

// underWay names the team's unfinished work, as the cluster has it.
func (t *team) underWay(ctx context.Context) (work []string, err error) {
	var (
		apps  v1alpha1.AppList
		tasks v1alpha1.TaskList
	)
	err = errors.Join(k8s.List(ctx, &apps, client.InNamespace(t.namespace)), k8s.List(ctx, &tasks, client.InNamespace(t.namespace)))
	for _, app := range apps.Items {
		if health, cause := app.Status.Health(); health != v1alpha1.HealthReady {
			work = append(work, app.Name+":"+string(cause.Reason))
		}
	}
	for _, task := range tasks.Items {
		if !task.Status.Phase.Finished() {
			work = append(work, task.Name+":"+string(task.Status.Phase))
		}
	}
	return work, err
}
