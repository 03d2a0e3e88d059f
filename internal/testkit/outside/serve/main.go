// Command serve runs package outside for tests in other languages, until its input ends. It writes the file for
// --services into the folder that it is given, and answers each line with a token:
//
//	id SUBJECT
//	apple TRANSACTION PRODUCT
//	google PRODUCT
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"

	"github.com/idlewell/idlewell/internal/testkit/outside"
)

func main() {
	world := outside.Start()
	defer world.Close()
	fmt.Println(world.WriteServices(os.Args[1]))
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		switch words := strings.Fields(lines.Text()); words[0] {
		case "id":
			fmt.Println(world.Provider.Token(words[1]))
		case "apple":
			fmt.Println(world.Apple.Transaction(words[1], words[2]))
		default:
			fmt.Println(world.Google.Buy(words[1]))
		}
	}
}
