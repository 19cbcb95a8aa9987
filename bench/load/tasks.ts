// Tasks that never change, and how punctually they are polled.

const TOLERANCE = 0.2;

export type Polls = { tasks: number; received: number; onTime: number; missed: number };

type Task = { taskId: string; status: string; pollInterval: number };

const tasks = new Map<string, { task: Task; polledAt: number }>();
let [received, onTime, missed] = [0, 0, 0];

export function startTask(pollInterval: number, status: "working" | "completed" = "working"): Task {
  const [taskId, createdAt] = [crypto.randomUUID(), new Date().toISOString()];
  const times = { createdAt, lastUpdatedAt: createdAt, ttl: null, pollInterval };
  const task = { taskId, status, ...times };
  tasks.set(taskId, { task, polledAt: performance.now() });
  return task;
}

export function statusOf(taskId: string): string | undefined {
  return tasks.get(taskId)?.task.status;
}

export function poll(taskId: string): Task | undefined {
  const entry = tasks.get(taskId);
  if (!entry) return undefined;
  received += 1;
  const now = performance.now();
  const intervals = (now - entry.polledAt) / entry.task.pollInterval;
  if (Math.abs(intervals - 1) <= TOLERANCE) onTime += 1;
  // A long silence stands for every poll that should have come in it.
  else missed += Math.max(1, Math.floor(intervals));
  entry.polledAt = now;
  return entry.task;
}

/** The counts since the last time, in which a task that is overdue now has missed as well. */
export function takePolls(): Polls {
  for (const { task, polledAt } of tasks.values()) {
    const intervals = (performance.now() - polledAt) / task.pollInterval;
    if (intervals > 1 + TOLERANCE) missed += Math.floor(intervals);
  }
  const polls = { tasks: tasks.size, received, onTime, missed };
  [received, onTime, missed] = [0, 0, 0];
  return polls;
}
