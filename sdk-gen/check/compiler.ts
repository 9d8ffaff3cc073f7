// Gives a program its types. The libraries and the SDK are parsed once, for every program.
import { Project, ts } from "ts-morph";

const LIBRARY_FOLDER = "/node_modules/typescript/lib";
const SDK_FILE = "/sdk.d.ts";
const PROGRAM_FILE = "/program.ts";

const OPTIONS: ts.CompilerOptions = {
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.ESNext,
  lib: ["lib.es2024.d.ts"],
  types: [],
  strict: false,
  noEmit: true,
};

export interface TypedProgram {
  file: ts.SourceFile;
  sdk: ts.SourceFile;
  checker: ts.TypeChecker;
}

/** The function it returns gives nothing for code with a syntax error. */
export function createCompiler(sdkText: string): (code: string) => TypedProgram | undefined {
  const libraries = new Project({ useInMemoryFileSystem: true }).getModuleResolutionHost();
  const sdk = parse(SDK_FILE, withCamelCaseTools(sdkText));
  const files = new Map([[SDK_FILE, sdk]]);
  const host: ts.CompilerHost = {
    getSourceFile(name) {
      if (!files.has(name)) files.set(name, parse(name, libraries.readFile(name) ?? ""));
      return files.get(name);
    },
    getDefaultLibFileName: () => `${LIBRARY_FOLDER}/lib.d.ts`,
    getCurrentDirectory: () => "/",
    getCanonicalFileName: (name) => name,
    getNewLine: () => "\n",
    useCaseSensitiveFileNames: () => true,
    fileExists: () => false,
    readFile: () => undefined,
    writeFile() {},
  };
  return (code) => {
    // As a module, it may await at the top and shadow any global.
    const file = parse(PROGRAM_FILE, `${code}\nexport {};`);
    files.set(PROGRAM_FILE, file);
    const program = ts.createProgram([SDK_FILE, PROGRAM_FILE], OPTIONS, host);
    if (program.getSyntacticDiagnostics(file).length > 0) return undefined;
    return { file, sdk, checker: program.getTypeChecker() };
  };
}

/** Each tool's declaration. Its camelCase alias, if it has one, comes after all the real ones. */
export function toolDeclarations(sdk: ts.SourceFile): ts.MethodSignature[] {
  const variables = sdk.statements.filter(ts.isVariableStatement).flatMap((it) => [...it.declarationList.declarations]);
  const type = variables.find(({ name }) => ts.isIdentifier(name) && name.text === "tools")?.type;
  return type && ts.isTypeLiteralNode(type) ? type.members.filter(ts.isMethodSignature) : [];
}

export function toolName({ name }: ts.MethodSignature): string {
  return "text" in name ? name.text : "";
}

function withCamelCaseTools(text: string): string {
  const tools = toolDeclarations(parse(SDK_FILE, text));
  const taken = new Set(tools.map(toolName));
  let aliases = "";
  for (const tool of tools) {
    const name = toolName(tool).replace(/[_-]+(.)/g, (_, letter: string) => letter.toUpperCase());
    if (!taken.has(name)) aliases += `\n${JSON.stringify(name)}${text.slice(tool.name.end, tool.end)}`;
    taken.add(name);
  }
  const end = tools.at(-1)?.end ?? 0;
  return text.slice(0, end) + aliases + text.slice(end);
}

function parse(name: string, text: string): ts.SourceFile {
  const options = { languageVersion: ts.ScriptTarget.ESNext, jsDocParsingMode: ts.JSDocParsingMode.ParseNone };
  return ts.createSourceFile(name, text, options, !name.startsWith(LIBRARY_FOLDER));
}
