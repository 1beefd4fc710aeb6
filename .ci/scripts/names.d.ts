// The names under which the scripts know the API. `check` writes api.d.ts from its schema.
import type { components, operations, paths } from "./api.d.ts";

type Json<Message> = Message extends { content: { "application/json": infer Body } } ? Body : never;
type Post<P extends keyof paths> = NonNullable<paths[P]["post"]>;

declare global {
  type Api = components["schemas"];
  type Path = { [P in keyof paths]: paths[P] extends { post: object } ? P : never }[keyof paths];
  type Sent<P extends Path> = Post<P> extends { requestBody: infer Body } ? Json<Body> : undefined;
  type Received<P extends Path> = Json<Post<P>["responses"][200]>;
  type Action = Sent<"/act">["action"];
  type Download = operations["download_download__name__get"]["parameters"]["path"]["name"];
}
