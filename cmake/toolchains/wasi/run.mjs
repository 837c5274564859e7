// node run.mjs PROGRAM ARGUMENT...: runs a WASI program, which can open the files that its arguments name.
import { existsSync, readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { WASI } from "node:wasi";

// WASI has no current folder, so paths are made absolute.
const args = process.argv.slice(2).map((argument) => (argument.includes(".") && existsSync(argument) ? resolve(argument) : argument));
const folders = args.filter(existsSync).map(dirname);
const preopens = Object.fromEntries(folders.map((folder) => [folder, folder]));

const wasi = new WASI({ version: "preview1", args, preopens, returnOnExit: true });
const { instance } = await WebAssembly.instantiate(readFileSync(args[0]), { wasi_snapshot_preview1: wasi.wasiImport });
process.exitCode = wasi.start(instance);
