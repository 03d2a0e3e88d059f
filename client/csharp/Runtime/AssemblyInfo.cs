using System.Runtime.CompilerServices;

[assembly: InternalsVisibleTo("Idlewell.Unity")]
