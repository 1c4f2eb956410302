// Package faults_test breaks the controllers and the cluster around them, and looks for harm.
package faults_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"quartet.dev/tests/internal/cluster"
)

var k8s *cluster.Cluster

func TestFaults(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Faults", Label("faults"))
}

var _ = BeforeSuite(func() { k8s = cluster.Connect() })
