// Package docs gives specs the examples of the documentation, as they stand.
package docs

import (
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"quartet.dev/tests/internal/project"
)

// YAML returns the first YAML block under a heading of a page in docs/.
func YAML(page, heading string) string {
	GinkgoHelper()
	return firstBlock(page, heading, "yaml")
}

// Commands is YAML for a block of shell commands.
func Commands(page, heading string) string {
	GinkgoHelper()
	return firstBlock(page, heading, "sh")
}

func firstBlock(page, heading, language string) string {
	GinkgoHelper()
	contents, err := os.ReadFile(project.Path("docs", page))
	Expect(err).NotTo(HaveOccurred())
	_, section, _ := strings.Cut(string(contents), "# "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n##")
	_, block, _ := strings.Cut(section, "```"+language+"\n")
	block, _, found := strings.Cut(block, "```")
	Expect(found).To(BeTrue(), "%s has no %s block under %q", page, language, heading)
	return block
}
