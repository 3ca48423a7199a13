import { marked } from "marked";
import { useMemo } from "react";

interface Comment {
  id: string;
  author: string;
  markdown: string;
}

function CommentBody({ markdown }: { markdown: string }) {
  const html = useMemo(() => marked.parse(markdown, { async: false }), [markdown]);
  return <div className="prose" dangerouslySetInnerHTML={{ __html: html }} />;
}

export function Thread({ comments }: { comments: Comment[] }) {
  return (
    <ol className="thread">
      {comments.map((comment) => (
        <li key={comment.id}>
          <h4>{comment.author}</h4>
          <CommentBody markdown={comment.markdown} />
        </li>
      ))}
    </ol>
  );
}
