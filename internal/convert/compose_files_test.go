package convert_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-workload/internal/convert"
)

func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, text := range files {
		name = filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestAnOverrideIsReportedAndCanBeMerged(t *testing.T) {
	folder := folderWith(t, map[string]string{
		"compose.yaml": `services: {web: {image: "web:1", user: me}}`, "compose.override.yaml": `services: {web: {image: "web:2"}}`,
	})
	const both = "include: [{path: [compose.yaml, compose.override.yaml]}]"
	run(t, inputOf(t, filepath.Join(folder, "compose.yaml")), convert.Docker).loses("compose.override.yaml is not read", both)
	run(t, convert.Input{Name: "stdin", Folder: folder, Text: []byte(both)}, convert.Docker).writes(`image = "web:2"`, `user = "me"`)
}

func TestTheFilesThatOneLeadsToHaveItsLimitsAndErrors(t *testing.T) {
	folder := folderWith(t, map[string]string{
		"sub/large":       strings.Repeat("#", int(convert.MaxSize)+1),
		"sub/nested.yaml": `services: {web: {extends: {file: large, service: web}}}`,
		"sub/tab.yaml":    "services:\n  web:\n\timage: web\n",
		"sub/key.yaml":    "services:\n  web:\n    colour: blue\n",
		"env/fine.yaml":   `services: {web: {image: web}}`,
		"env/.env":        "A=1\nB='hunter2\n",
	})
	const tooLarge = "sub/large: it is larger than the limit"
	for text, want := range map[string]string{
		`include: [sub/large]`:                                  tooLarge,
		`include: ["${WHERE:-sub}/nested.yaml"]`:                tooLarge,
		`include: [{path: env/fine.yaml, env_file: sub/large}]`: tooLarge,
		`services: {web: {image: web, label_file: sub/large}}`:  tooLarge,
		`services: {web: {image: web, env_file: sub/large}}`:    tooLarge,
		`include: [sub/tab.yaml]`:                               "sub/tab.yaml:3: ",
		`include: [sub/key.yaml]`:                               "sub/key.yaml:3: ",
		`include: [env/fine.yaml]`:                              "env/.env:",
	} {
		_, err := convert.Convert(t.Context(), convert.Input{Name: "in", Folder: folder, Text: []byte(text)}, convert.Swarm)
		if message := fmt.Sprint(err); !strings.HasPrefix(message, folder+"/"+want) || strings.Contains(message, "hunter2") {
			t.Errorf("%s gives %q, and not %q", text, message, want)
		}
	}
}
