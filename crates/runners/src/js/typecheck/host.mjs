// Answers, for one edited file after another, whether the project's compiler refuses it.
import { createRequire } from "node:module";
import { Socket } from "node:net";
import { Channel, describeError } from "../protocol.mjs";
import { Configs } from "./configs.mjs";
import { Project } from "./project.mjs";

/**
 * @typedef {object} Setup
 * @property {string} compiler The folder of the `typescript` package.
 * @property {string} root
 * @property {string[]} files Those that will be edited.
 * @property {boolean} nearest Whether each file is checked by the nearest config that includes it.
 * @property {import("./configs.mjs").Check[]} checks What the toolchain of the tests was seen to check.
 * @property {{ dir: string, args: string[] }[]} commands How the build starts tsc.
 */

const channel = new Channel(new Socket({ fd: 3 }));
/** @type {Setup} */
const setup = await channel.receive();
/** @type {typeof import("typescript")} */
const ts = createRequire(import.meta.url)(setup.compiler);
try {
  const projects = open();
  const covered = setup.files.some((file) => projects.some((project) => project.holds(file)));
  channel.send({ covered });
  for (let question; (question = await channel.receive()); ) {
    if (question.edits) channel.send({ screened: screen(projects, question.edits.map(withoutMark)) });
    else channel.send({ refusal: refusal(projects, withoutMark(question)) });
  }
} catch (error) {
  channel.send({ problem: describeError(error) });
}

function open() {
  const configs = new Configs(ts, setup.root);
  const found = new Set([
    ...setup.commands.flatMap(({ dir, args }) => configs.ofCommand(dir, args)),
    ...configs.ofToolchain(setup.checks),
    ...(setup.nearest ? setup.files.flatMap((file) => configs.nearest(file)) : []),
  ]);
  return [...found].map((config) => new Project(ts, config, setup.root));
}

/** @param {import("./project.mjs").Edit} edit */
function withoutMark({ file, text }) {
  return { file, text: text.replace(/^\ufeff/, "") };
}

/**
 * @param {Project[]} projects
 * @param {import("./project.mjs").Edit[]} edits
 */
function screen(projects, edits) {
  const owns = (/** @type {Project} */ project, /** @type {string} */ file) => project.holds(file) && project.compiles(file);
  const decided = projects.map((project) => project.screen(edits.filter(({ file }) => owns(project, file))));
  return edits.map((edit) => {
    const answers = projects.flatMap((project, at) => (owns(project, edit.file) ? [decided[at].get(edit)] : []));
    return answers.length === 0 || answers.includes(undefined) ? null : { refusal: answers.find(Boolean) };
  });
}

/**
 * @param {Project[]} projects
 * @param {import("./project.mjs").Edit} edit
 */
function refusal(projects, { file, text }) {
  const holders = projects.filter((project) => project.holds(file));
  const owners = holders.filter((project) => project.compiles(file));
  let reshaped = owners.length === 0;
  for (const project of owners) {
    const found = project.checkEdit(file, text);
    if (found.refusal) return found.refusal;
    reshaped ||= found.reshaped;
  }
  for (const project of reshaped ? holders : []) {
    const found = project.checkDependants(file, text);
    if (found) return found;
  }
  return null;
}
