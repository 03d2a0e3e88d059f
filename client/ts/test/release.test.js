// Holds the package's exports to those of the last release, which release.txt records.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import ts from "typescript";

const ENTRY = fileURLToPath(new URL("../dist/index.d.ts", import.meta.url));
const RECORD = new URL("release.txt", import.meta.url);

/** Lists what a program may rely on, one fact to a line. `edit` may change the text of each declaration file. */
function describeExports(edit = (text) => text) {
  const options = { strict: true, module: ts.ModuleKind.NodeNext, target: ts.ScriptTarget.ES2022, types: [] };
  const host = ts.createCompilerHost(options);
  host.readFile = (file) => edit(readFileSync(file, "utf8"));
  const program = ts.createProgram([ENTRY], options, host);
  const checker = program.getTypeChecker();
  const facts = new Set();

  const show = (type) => checker.typeToString(type, undefined, ts.TypeFormatFlags.NoTruncation);
  const choices = (type) => (type.isUnion() ? type.types : [type]);
  const isOurs = (symbol) => symbol.declarations?.some((d) => !d.getSourceFile().fileName.includes("node_modules"));
  const isInline = (type) => show(type).startsWith("{ ") && type.getProperties().some(isOurs);

  function describeCalls(name, signatures) {
    for (const signature of signatures) {
      facts.add(`${name}() returns ${show(signature.getReturnType())}`);
      signature.parameters.forEach((parameter, i) => {
        for (const type of choices(checker.getTypeOfSymbol(parameter))) {
          facts.add(`${name}() takes as argument ${i + 1} ${show(type)}`);
        }
      });
      for (let count = signature.minArgumentCount; count <= signature.parameters.length; count++) {
        facts.add(`${name}() takes ${count} arguments`);
      }
    }
  }

  function describeType(name, type) {
    describeCalls(name, type.getCallSignatures());
    describeCalls(`new ${name}`, type.getConstructSignatures());
    if (type.getCallSignatures().length + type.getConstructSignatures().length > 0) return;
    for (const choice of choices(type)) {
      const byId = choice.getStringIndexType();
      if (isInline(choice)) describeMembers(name, choice);
      else if (byId && isInline(byId)) describeMembers(`${name}[id]`, byId);
      else facts.add(`${name} may be ${show(choice)}`);
    }
    if (!choices(type).some((choice) => choice.flags & ts.TypeFlags.Undefined)) facts.add(`${name} is always set`);
  }

  function describeMembers(name, type) {
    for (const member of type.getProperties().filter(isOurs)) {
      if (member.name.startsWith("#") || member.name === "prototype") continue;
      describeType(`${name}.${member.name}`, checker.getTypeOfSymbol(member));
    }
  }

  for (const exported of checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(ENTRY)))) {
    const { name } = exported;
    const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
    if (symbol.flags & ts.SymbolFlags.Value) {
      facts.add(`${name} is a value`);
      describeType(name, checker.getTypeOfSymbol(symbol));
      describeMembers(`static ${name}`, checker.getTypeOfSymbol(symbol));
    }
    if (symbol.flags & ts.SymbolFlags.Type) {
      facts.add(`${name} is a type`);
      describeType(name, checker.getDeclaredTypeOfSymbol(symbol));
      describeMembers(name, checker.getDeclaredTypeOfSymbol(symbol));
    }
  }
  return facts;
}

function missing(facts) {
  return readFileSync(RECORD, "utf8").trim().split("\n").filter((fact) => !facts.has(fact));
}

test("the exports keep their promise", () => {
  const facts = describeExports();
  if (process.env.RECORD_RELEASE) writeFileSync(RECORD, [...facts].sort().join("\n") + "\n");
  assert.deepEqual(missing(facts), []);
});

test("a removed export, and a renamed method, are caught", () => {
  const broken = describeExports((text) => text.replace("formatShort, ONE", "ONE").replace(" collect(", " gather("));
  assert.ok(missing(broken).includes("formatShort is a value"));
  assert.ok(missing(broken).includes("Player.collect() takes 1 arguments"));
});
