package faults_test

import (
	"context"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	. "sigs.k8s.io/controller-runtime/pkg/envtest/komega"

	"quartet.dev/model/v1alpha1"
	"quartet.dev/tests/internal/match"
)

// ledger is an App with which every instance, release command and step signs in as it starts. It so counts what
// really ran, whatever Quartet's statuses say.
type ledger struct {
	app *v1alpha1.App
	// address needs no DNS, which is not under test.
	address string
}

const ledgerServer = `mkdir -p /tmp/www/cgi-bin && cd /tmp/www && echo ledger >index.html && touch entries
printf '#!/bin/sh\necho "$QUERY_STRING" >>/tmp/www/entries\nprintf "Content-Type: text/plain\\r\\n\\r\\n"\n' >cgi-bin/sign
chmod +x cgi-bin/sign
` + serve

// serve answers with the files of the working folder.
const serve = "trap exit TERM; httpd -f -p $PORT & wait"

func openLedger(ctx context.Context, namespace string) ledger {
	GinkgoHelper()
	app := prebuilt(namespace, "ledger", ledgerServer)
	Expect(k8s.Create(ctx, app)).To(Succeed())
	Eventually(Object(app)).Should(match.BeReady())
	service := &corev1.Service{ObjectMeta: named(namespace, app.Name)}
	Expect(Get(service)()).To(Succeed())
	return ledger{app: app, address: service.Spec.ClusterIP}
}

// awaitServices returns once each pod reaches a new Service's new pod. Until then its node may send requests to pods
// that have gone: kube-proxy and kube-controller-manager back off for up to a minute when they have lost the API server.
func awaitServices(ctx context.Context, pods ...client.ObjectKey) {
	GinkgoHelper()
	fresh := openLedger(ctx, k8s.Namespace(ctx))
	for _, pod := range pods {
		Eventually(func() error {
			_, err := k8s.Kubectl(pod.Namespace, "exec", pod.Name, "--", "sh", "-c", fresh.reach())
			return err
		}).Should(Succeed())
	}
}

// reach returns a shell command that succeeds if the ledger answers.
func (l ledger) reach() string {
	return "timeout 2 wget -qO /dev/null http://" + l.address
}

// sign returns a shell command that makes an entry. It first waits for the ledger, since each node learns of a new
// Service in its own time, and then asks only once.
func (l ledger) sign(entry string) string {
	return `for _ in $(seq 30); do ` + l.reach() + ` && break; sleep 1; done; wget -qO- "http://` + l.address + `/cgi-bin/sign?` + entry + `"`
}

// entries returns those that start with a prefix, as often as they were made.
func (l ledger) entries(ctx context.Context, prefix string) (entries []string) {
	GinkgoHelper()
	all, err := k8s.Answer(ctx, l.app.Namespace, l.app.Name, "/entries")
	Expect(err).NotTo(HaveOccurred())
	for entry := range strings.FieldsSeq(all) {
		if strings.HasPrefix(entry, prefix) {
			entries = append(entries, entry)
		}
	}
	return entries
}
