import { context } from "esbuild";

/** Serves a folder on the loopback address. With port 0, any that is free. */
export async function serve(folder, port) {
  const server = await context({});
  const { port: chosen } = await server.serve({ servedir: folder, host: "127.0.0.1", port });
  return { url: `http://127.0.0.1:${chosen}/`, close: () => server.dispose() };
}

if (process.argv[1] === import.meta.filename) {
  const { url } = await serve(`${import.meta.dirname}/site`, Number(process.env.PORT ?? 8000));
  console.log(`The playground is at ${url}`);
}
