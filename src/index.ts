// The public API. Whatever is exported here is kept in every later release.
export { UsageError } from "./conversation/errors.js";
export {
  type Conversation,
  isUnreadable,
  type Message,
  type Task,
  type Tool,
  type ToolCall,
  type Unreadable,
} from "./conversation/record.js";
export type {
  ArgumentVerdict,
  Audited,
  CallVerdict,
  DecisionVerdict,
  Finding,
  Source,
  Verdict,
} from "./conversation/verdict.js";
export { audit } from "./dataset/audit/audit.js";
export { groundRecord as ground } from "./dataset/audit/ground-record.js";
export type { AuditOptions } from "./dataset/audit/settings.js";
export { build } from "./dataset/build/build.js";
export type { BuildOptions } from "./dataset/build/settings.js";
export type { BuildSummary } from "./dataset/build/summary.js";
export { convert, convertToFile } from "./dataset/convert/convert.js";
export type { ConvertOptions } from "./dataset/convert/settings.js";
export { type ExportSummary, exportRun } from "./dataset/export/export.js";
export type { ExportOptions } from "./dataset/export/settings.js";
export type { SynthOptions } from "./dataset/synth/settings.js";
export { synth } from "./dataset/synth/synth.js";
export { type Domain, defineDomain, ToolError } from "./environments/domain/define.js";
export {
  type Call,
  type CallResult,
  type Environment,
  EnvironmentError,
  type Score,
  type Session,
} from "./environments/environment.js";
export type { AgentTurn } from "./episodes/deployed/turn.js";
export type { WorkerOptions } from "./episodes/queue/settings.js";
export { work } from "./episodes/queue/worker.js";
export { compare, type RunComparison } from "./evaluation/compare/compare.js";
export { type EvalSummary, evaluate } from "./evaluation/evaluate.js";
export { type EvalLogsSummary, evaluateLogs } from "./evaluation/evaluate-logs.js";
export { evaluateSuite, type SuiteSummary } from "./evaluation/evaluate-suite.js";
export { realism } from "./evaluation/realism/realism.js";
export type { Realism } from "./evaluation/realism/report.js";
export type { RealismOptions } from "./evaluation/realism/settings.js";
export type { EvalLogsOptions, EvalOptions, SuiteOptions } from "./evaluation/settings.js";
export type { SoulOptions } from "./evaluation/soul/settings.js";
export { type SoulSummary, soul } from "./evaluation/soul/soul.js";
export type { Check, Decision, GroundedCall, GroundingOptions, Transcript } from "./grounding/transcript.js";
export type { GivenInputs } from "./logs/input.js";
export { readInputs } from "./logs/inputs.js";
export type { ReadFunction } from "./logs/own-reader.js";
export type { InputOptions } from "./logs/settings.js";
export type { ChatAnswer, ChatFunction, ChatTool } from "./models/given.js";
export { type ChatMessage, type ChatRequest, type Model, ModelError, type Reply } from "./models/model.js";
export type { Hooks, Progress, RunEvent } from "./runs/settings/events.js";
export type { Listening } from "./service/listen.js";
export { serve } from "./service/serve.js";
export type { ServeOptions } from "./service/settings.js";
export { type Replayed, replay } from "./synthesis/replay/replay.js";
export type { ReplayOptions } from "./synthesis/replay/settings.js";
export { type Diagnosis, doctor } from "./training/doctor/doctor.js";
export type { DpoSummary } from "./training/dpo/report.js";
export { trainUserDpo, type UserDpoOptions } from "./training/dpo/train-user-dpo.js";
export { type GrpoOptions, type GrpoResult, trainGrpo } from "./training/grpo/train-grpo.js";
export { improve } from "./training/improve/improve.js";
export type { ImproveOptions } from "./training/improve/settings.js";
export type { ImproveSummary } from "./training/improve/summary.js";
export type { RenderedRow } from "./training/render/output.js";
export { render, renderText, renderToFile } from "./training/render/render.js";
export type { RenderOptions } from "./training/render/settings.js";
export type { TrainSftOptions } from "./training/sft/settings.js";
export { type SftResult, trainSft } from "./training/sft/train-sft.js";
export type { TrainUserOptions } from "./training/user/settings.js";
export { trainUser, type UserResult } from "./training/user/train-user.js";
export type { ViewOptions } from "./viewer/settings.js";
export { view } from "./viewer/view.js";
