// Build time only: this loads zod and ts-morph.
import { Project, ts } from "ts-morph";
import { z } from "zod";
import { assembleSdk, type Sdk } from "./assemble.ts";
import { declareConstant, declareErrorClass, declareTool } from "./declare.ts";

interface ZodTool {
  name: string;
  description: string;
  input: z.ZodType;
  output?: z.ZodType;
}

const TOOL_ERROR = z.object({
  tool: z.string(),
  code: z.enum(["denied", "invalid", "failed"]),
  rule: z.string().optional(),
});

const INPUTS = z.record(z.string(), z.string());
const STATE = z.record(z.string(), z.any()).describe("JSON kept between programs");
/** The report of a failed program explains it. */
const RECOVERED = z.array(z.any());
/** No schema can say a generic function. */
const ATOMIC = "declare function atomic<T>(f:()=>Promise<T>):Promise<T>// undoes f's file changes if it throws";

/** Throws unless the declarations compile. */
export function generateSdk(tools: readonly ZodTool[]): Sdk {
  const declared = tools.map(({ name, description, input, output }) =>
    declareTool({
      name,
      description,
      input: z.toJSONSchema(input, { io: "input" }),
      output: output && z.toJSONSchema(output, { io: "output" }),
    }),
  );
  const types: Record<string, string> = {};
  for (const [name, text] of declared.flatMap((entry) => [...entry.types])) {
    types[name] ??= text;
    if (types[name] !== text) {
      throw new Error(`Two types are named ${name}; give one another id.\n${types[name]}\n${text}`);
    }
  }
  const sdk = {
    globals: [
      declareErrorClass("ToolError", z.toJSONSchema(TOOL_ERROR)),
      declareConstant("inputs", z.toJSONSchema(INPUTS)),
      declareConstant("state", z.toJSONSchema(STATE)),
      declareConstant("recovered", z.toJSONSchema(RECOVERED)),
      ATOMIC,
    ],
    types,
    tools: declared.map((entry) => entry.tool),
  };
  assertCompiles(sdk);
  return sdk;
}

function assertCompiles(sdk: Sdk): void {
  const project = new Project({
    useInMemoryFileSystem: true,
    compilerOptions: { strict: true, types: [], lib: ["lib.es5.d.ts"], target: ts.ScriptTarget.ESNext },
  });
  const file = project.createSourceFile("sdk.ts", assembleSdk(sdk));
  const diagnostics = file.getPreEmitDiagnostics();
  if (diagnostics.length > 0) {
    throw new Error(`The SDK does not compile:\n${project.formatDiagnosticsWithColorAndContext(diagnostics)}`);
  }
  // The compiler would take two tools of one name for overloads.
  const members = file.getVariableDeclarationOrThrow("tools").getType().getProperties();
  const repeated = members.find((member) => member.getDeclarations().length > 1);
  if (repeated) throw new Error(`Two tools are named ${repeated.getName()}; rename one.`);
}
