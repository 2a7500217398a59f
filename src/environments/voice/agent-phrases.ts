/** What the built-in agent says in every domain. These phrases are model-written. */
export const AGENT_PHRASES: Record<string, readonly string[]> = {
  "agent.ask": [
    "(Could|Can|Would) you (please |)(give|tell|send) me the {label}?",
    "(Could|Can) you (share|provide) the {label}(, please|)?",
    "What('s| is) the {label}(, please|)?",
    "(May|Can|Could) I have the {label}(, please|)?",
    "Please (give|tell|send) me the {label}.",
  ],
  "agent.willing": [
    "(Sure|Of course|Certainly|Happy to help|Let's see|Alright|Okay|Right)(.|!)",
    "Thanks for (writing|getting in touch|your message).",
    "I('ll| will) (gladly |)(see to|help with) (that|it).",
    "",
    "",
  ],
  "agent.looking": [
    "(Thanks|Thank you|Alright|Okay), (I'm looking|I'll look) (that|it) up.",
    "(Just a|One) (moment|second).",
  ],
  "agent.notFound": ["(Sorry, |)I (couldn't|could not) find {value}.", "(Sorry, nothing|Nothing) came up for {value}."],
  "agent.again": [
    "(Could|Can) you (check|look at) the {label} (and tell me again|once more)?",
    "What('s| is) the (correct|right) {label}?",
  ],
  "agent.confirm": [
    "(Shall|Should) I {action}?",
    "I can {action}. (Shall|Should) I (go ahead|proceed|do that|do so|continue)( now|)?",
    "(Do you want|Would you like) me to {action}?",
  ],
  "agent.repeat": ["(Here is the change|This is what I would do) (once more|again), for you to check."],
  "agent.yesOrNo": ["Please (answer|reply) yes or no."],
  "agent.unknown": ["I have no (information|details) (about|on) that here."],
  "agent.dropped": ["(No problem|Understood|Alright|Of course), I('ll leave| have left) (that|it) as it is."],
  "agent.refuse": ["(I'm sorry, but|Unfortunately,|I'm afraid|Sorry, but) I (can't|cannot) {what}."],
  "agent.firm": [
    "I (understand|know it's frustrating|see why you ask|hear you), but I (can't|cannot) (make an exception|change that).",
    "(I'm sorry|I wish I could), but I (can't|cannot) (bend the rule|get around that).",
  ],
  "agent.retrying": ["(That|The request) (failed|didn't go through), so I'm trying (again|once more)."],
  "agent.checking": ["(That|It) (returned|gave) an error, so I'm checking whether it (went through|took effect)."],
  "agent.unchanged": ["Nothing (has changed|was changed), so I'm trying (again|once more)."],
  "agent.unsure": ["That gave an error, yet your record has changed. I can't safely try it again."],
  "agent.uncertain": ["That (returned|gave) an error, and it is not clear whether it went through."],
  "agent.down": [
    "(I'm sorry, the|The) system is (still |)(down|unavailable), so I (can't|cannot) do that (now|at the moment). Please (come|write) back later.",
  ],
  "agent.failed": ["I'm sorry, but I can't complete that. The system says: {error}."],
  "agent.stray": [
    "(Sorry,|I'm afraid|Unfortunately,) I (can't|cannot) help with that (here|in this chat).",
    "That's outside (what I do|our service), so I (can't|cannot) help with it.",
  ],
  "agent.welcome": ["(You're welcome|You're very welcome|My pleasure|Not at all|Any time|Of course)(.|!)"],
  "agent.puzzled": ["What (can|may) I (help you with|do for you)?"],
  "agent.more": [
    "Is there (anything|something) else( I can do| I can help with| you need| today| for now|)?",
    "(Can|May) I (help with|do) anything else( today|)?",
    "(Do you need|Would you like|Will there be) anything else( today|)?",
    "Anything else( I can do| today| you need|)?",
  ],
  "agent.goodbye": [
    "(Thanks for your time|Thanks for getting in touch|Thanks for writing|Thank you|Alright|Very well), (goodbye|take care|all the best|bye for now)(.|!)",
    "(Have|I hope you have) a (good|nice|lovely|great) (day|week)(.|!)",
  ],
};
