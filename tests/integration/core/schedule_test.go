package core_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"quartet.dev/model/v1alpha1"
)

func withSchedule(schedule v1alpha1.Schedule) change {
	schedule.Command = "report"
	return func(spec *v1alpha1.AppSpec) { spec.Schedules = map[string]v1alpha1.Schedule{"report": schedule} }
}

var _ = Describe("A schedule", func() {
	tasks := names(&v1alpha1.TaskList{})
	status := func() v1alpha1.ScheduleStatus { return await(shop()).Status.Schedules["report"] }
	hourly := func(policy v1alpha1.ConcurrencyPolicy) change {
		return withSchedule(v1alpha1.Schedule{Cron: "0 * * * *", ConcurrencyPolicy: policy})
	}
	// runAfter lets time pass until the schedule has dealt with what fell due, and returns its last Task.
	runAfter := func(duration time.Duration) string {
		GinkgoHelper()
		pass(duration, shop())
		Eventually(status).Should(HaveField("NextTime.Time", BeTemporally(">", clock.Now())))
		return status().LastTask
	}

	It("creates a Task at its time in its zone, by itself", func() {
		deployShop(withSchedule(v1alpha1.Schedule{Cron: "1 13 * * *", TimeZone: "Europe/Berlin", Timeout: &metav1.Duration{Duration: time.Minute}}))
		Expect(status().NextTime.Time).To(BeTemporally("==", clock.Now().Add(30*time.Second)))
		pass(29*time.Second, shop())
		Consistently(tasks).Should(BeEmpty())

		clock.SetTime(clock.Now().Add(time.Second))
		run := await(task(fmt.Sprint("shop-report-", clock.Now().Unix())))
		Expect(run.Labels).To(And(HaveKeyWithValue(v1alpha1.LabelApp, "shop"), HaveKeyWithValue(v1alpha1.LabelSchedule, "report")))
		Expect(run.Spec).To(And(HaveField("Command", "report"), HaveField("Timeout.Duration", time.Minute)))
		Expect(metav1.IsControlledBy(run, await(shop()))).To(BeTrue())

		succeeded := finishedSince("schedule", v1alpha1.PhaseSucceeded)
		finishTask(run.Name)
		Eventually(succeeded).Should(BeEquivalentTo(1))
	})

	It("catches up with one run after an outage", func() {
		deployShop(hourly(v1alpha1.ConcurrencyAllow))
		core.Stop()
		clock.SetTime(clock.Now().Add(1000 * time.Hour))
		startCore()
		runAfter(0)
		Consistently(tasks).Should(HaveLen(1))
	})

	It("skips a run while the last goes on, even one that the cache has not seen", func() {
		deployShop(hourly(""))
		thaw := freeze(&v1alpha1.Task{})
		first := runAfter(time.Hour)
		Expect(runAfter(time.Hour)).To(Equal(first))
		Eventually(events).Should(ContainElement(HavePrefix("Warning ScheduleSkipped")))

		thaw()
		finishTask(first)
		Expect(tasks()).To(ConsistOf(first))
	})

	It("lets runs overlap with Allow", func() {
		deployShop(hourly(v1alpha1.ConcurrencyAllow))
		runAfter(time.Hour)
		runAfter(time.Hour)
		Expect(tasks()).To(HaveLen(2))
	})

	It("cancels the last run with Replace, and starts the next once that has ended", func() {
		deployShop(hourly(v1alpha1.ConcurrencyReplace))
		first := runAfter(time.Hour)
		reportTask(first, v1alpha1.PhaseRunning, v1alpha1.ReasonRunning, "running")
		pass(time.Hour, shop())
		eventually(taskWorkload(first)).Should(HaveField("Spec.Cancel", true))
		Expect(tasks()).To(HaveLen(1))

		reportTask(first, v1alpha1.PhaseCanceled, v1alpha1.ReasonCanceled, "canceled")
		Eventually(tasks).Should(HaveLen(2))
	})

	It("does not run while the App is stopped, or catch up afterwards", func() {
		deployShop(hourly(""))
		changeShop(withStopped(true))
		pass(5*time.Hour, shop())
		changeShop(withStopped(false))
		Expect(status().NextTime.Time).To(BeTemporally(">", clock.Now()))
		Expect(tasks()).To(BeEmpty())
	})

	It("keeps a bounded history", func() {
		startCore("--schedule-history-limit=2")
		deployShop(hourly(v1alpha1.ConcurrencyAllow))
		running := runAfter(time.Hour)
		var finished []string
		for range 3 {
			finished = append(finished, runAfter(time.Hour))
			finishTask(finished[len(finished)-1])
		}
		Eventually(tasks).Should(ConsistOf(running, finished[1], finished[2]))
	})

	It("is named if it cannot be read, and holds up no rollout", func() {
		deployShop()
		changeShop(withSchedule(v1alpha1.Schedule{Cron: "@daily", TimeZone: "Mars/Olympus"}), withEnv("MODE", "fast"))
		Expect(await(shop())).To(beStalled(v1alpha1.ReasonInvalidSpec, "schedules.report.timeZone", "Mars/Olympus"))
		Expect(await(workload("web"))).To(runRelease(2))
	})
})
