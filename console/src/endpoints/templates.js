// Templates for chat services. In each, an event's text stays text: it can mention nobody.

const TITLE = "{{type}}";
const ABOUT = "Event {{id}} at {{occurredAt}}. {{resource.type}} {{resource.id}}";

export const CHAT_TEMPLATES = {
  Slack: {
    text: TITLE,
    blocks: [TITLE, ABOUT].map((text) => ({ type: "section", text: { type: "plain_text", text } })),
  },
  Discord: { content: `${TITLE}\n${ABOUT}`, allowed_mentions: { parse: [] } },
  Teams: {
    type: "message",
    attachments: [
      {
        contentType: "application/vnd.microsoft.card.adaptive",
        content: {
          type: "AdaptiveCard",
          version: "1.2",
          body: [TITLE, ABOUT].map((text) => ({
            type: "RichTextBlock",
            inlines: [{ type: "TextRun", text }],
          })),
        },
      },
    ],
  },
};
