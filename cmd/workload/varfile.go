package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
)

func checkVarFile(name string) error {
	if name != "" && !strings.HasSuffix(name, ".tfvars") {
		return errors.New("--var-file must end in .tfvars, as secrets.auto.tfvars does")
	}
	return nil
}

// writePrivate refuses a file that exists, which may hold other values, or be readable by others.
func writePrivate(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists; remove it, or name another file", path)
	} else if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
