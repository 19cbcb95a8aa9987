// Judges the imports of the page's source files. Paths are relative to `ui/src`.

/** Each may import from itself and from those after it. */
const LAYERS = ["app", "features", "shared", "state", "backend"];
const IMPORT = /(?:\bfrom\s+|\bimport\s*\(?\s*|\bnew URL\(\s*)["'](\.[^"']*)["']/g;

type Sources = Record<string, string>;
type Import = { file: string; target: string };

/** A sentence for each import that points the wrong way, and for each cycle between folders. */
export function importViolations(sources: Sources): string[] {
  const imports = Object.entries(sources).flatMap(([file, text]) =>
    Array.from(text.matchAll(IMPORT), ([, path = ""]) => ({
      file,
      target: resolve(file, path, sources),
    })),
  );
  const misdirected = imports.flatMap((it) => {
    const reason = whyForbidden(it);
    return reason ? [`${it.file} imports ${it.target}: ${reason}`] : [];
  });
  return [...misdirected, ...cycles(imports.filter(({ file }) => !isTestCode(file)))];
}

function resolve(file: string, path: string, sources: Sources): string {
  const target = new URL(path, `file:///${file}`).pathname.slice(1).replace(/\/$/, "");
  return [`${target}/index.ts`, `${target}/index.tsx`].find((it) => it in sources) ?? target;
}

function isTestCode(file: string): boolean {
  return file.startsWith("testing/") || /\.test\.tsx?$/.test(file);
}

function whyForbidden({ file, target }: Import): string | undefined {
  const [layer = "", feature] = file === "main.tsx" ? ["app"] : file.split("/");
  const [targetLayer = "", targetFeature] = target.split("/");
  if (targetLayer === "testing") return isTestCode(file) ? undefined : "that is for tests only";
  const [from, to] = [
    LAYERS.indexOf(layer === "testing" ? "shared" : layer),
    LAYERS.indexOf(targetLayer),
  ];
  if (from < 0 || to < 0) return `each belongs in one of ${LAYERS.join(", ")}`;
  if (to < from) return `${layer} must not know ${targetLayer}`;
  const crossesFeatures = layer === "features" && to === from && feature !== targetFeature;
  return crossesFeatures ? "a feature must not know another" : undefined;
}

function cycles(imports: Import[]): string[] {
  const folderOf = (path: string) => path.split("/").slice(0, -1).join("/");
  const used = new Map<string, Set<string>>();
  for (const { file, target } of imports) {
    const [from, to] = [folderOf(file), folderOf(target)];
    if (from !== to) used.set(from, (used.get(from) ?? new Set<string>()).add(to));
  }

  const found: string[] = [];
  const done = new Set<string>();
  function visit(folder: string, path: string[]) {
    if (path.includes(folder)) {
      found.push(`A cycle: ${[...path.slice(path.indexOf(folder)), folder].join(" → ")}`);
    } else if (!done.has(folder)) {
      for (const next of used.get(folder) ?? []) visit(next, [...path, folder]);
      done.add(folder);
    }
  }
  for (const folder of used.keys()) visit(folder, []);
  return found;
}
