"""The wire formats, as providers document them."""

import json


def text_of(content):
    if isinstance(content, list):
        return "\n".join(text_of(block.get("text") or block.get("content") or "") for block in content)
    return content or ""


def parts_of(message):
    content = message.get("content")
    if message["role"] == "user" and isinstance(content, list):
        return [("tool" if block["type"] == "tool_result" else "user", text_of([block])) for block in content]
    return [(message["role"], text_of(content))]


def as_messages(body):
    """The conversation in a request to Gemini or to the Responses API, with one message for each turn of the model."""
    messages = []
    if "contents" in body:
        for turn in [body["system_instruction"] | {"role": "system"}, *body["contents"]]:
            texts = [part.get("text") or json.dumps(part) for part in turn["parts"]]
            if turn["role"] == "model":
                messages.append({"role": "assistant", "content": "\n".join(texts)})
            else:
                messages += [{"role": turn["role"], "content": text} for text in texts]
    for item in body.get("input", ()):
        role = item.get("role", "tool" if "output" in item else "assistant")
        if role != "assistant" or messages[-1]["role"] != role:
            messages.append({"role": role, "content": text_of(item.get("content") or item.get("output"))})
    return messages


def encode(request, reply, input_tokens):
    """The content type, and the body in pieces."""
    if reply.raw is not None:
        return "application/json", [reply.raw]
    if reply.status != 200:
        body = {"type": "error", "error": {"type": "error", "message": reply.text}}
        return "application/json", [json.dumps(body).encode()]
    calls = [(name, given if isinstance(given, str) else json.dumps(given)) for name, given in reply.calls]
    output_tokens = reply.output_tokens or len(str(calls) + (reply.text or "")) // 4 + 1
    if request.path == "/api/chat":
        return "application/x-ndjson", [_ollama(request, reply, calls, input_tokens, output_tokens)]
    route = request.path.split("?")[0].rpartition("/")[2]
    build = (
        _gemini if "contents" in request.body else {"messages": _anthropic, "responses": _responses}.get(route, _openai)
    )
    whole, events = build(request, reply, calls, input_tokens, output_tokens)
    if request.body.get("stream") or "alt=sse" in request.path:
        return "text/event-stream", [f"{event}\n\n".encode() for event in events]
    return "application/json", [json.dumps(whole).encode()]


def _halves(text):
    return [text[: len(text) // 2], text[len(text) // 2 :]]


def _openai(request, reply, calls, input_tokens, output_tokens):
    tool_calls = [
        {"id": f"call_{request.turn}_{n}", "type": "function", "function": {"name": name, "arguments": arguments}}
        for n, (name, arguments) in enumerate(calls)
    ]
    finish = "length" if reply.cut_off else "content_filter" if reply.refused else "tool_calls" if calls else "stop"
    usage = {
        "prompt_tokens": input_tokens,
        "completion_tokens": output_tokens,
        "total_tokens": input_tokens + output_tokens,
        "prompt_tokens_details": {"cached_tokens": reply.cached_tokens, "cache_write_tokens": reply.written_tokens},
    }
    head = {"id": "scripted", "created": 1, "model": request.body["model"]}
    message = {"role": "assistant", "content": reply.text} | ({"tool_calls": tool_calls} if calls else {})
    choice = {"index": 0, "message": message | reply.more, "finish_reason": finish}
    deltas = [{"role": "assistant", "content": ""}, *({"content": half} for half in _halves(reply.text or "") if half)]
    deltas += [{name: [piece]} for name, pieces in reply.more.items() for piece in pieces]
    for n, call in enumerate(tool_calls):
        deltas.append({"tool_calls": [call | {"index": n, "function": call["function"] | {"arguments": ""}}]})
        deltas += [{"tool_calls": [{"index": n, "function": {"arguments": half}}]} for half in _halves(calls[n][1])]
    chunks = [{"choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas]
    chunks += [{"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]}]
    chunks += [{"choices": [], "usage": usage}] * reply.usage
    events = [f"data: {json.dumps(head | {'object': 'chat.completion.chunk'} | chunk)}" for chunk in chunks]
    whole = head | {"object": "chat.completion", "choices": [choice]} | ({"usage": usage} if reply.usage else {})
    return whole, [*events, "data: [DONE]"]


def _responses(request, reply, calls, input_tokens, output_tokens):
    items = [{"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "signed"}] * bool(reply.thinking)
    if reply.text:
        content = [{"type": "output_text", "text": reply.text, "annotations": []}]
        items.append({"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": content})
    for n, (name, arguments) in enumerate(calls):
        ids = {"id": f"fc_{request.turn}_{n}", "call_id": f"call_{request.turn}_{n}"}
        items.append({"type": "function_call", "name": name, "arguments": arguments} | ids)
    why = "max_output_tokens" if reply.cut_off else "content_filter" if reply.refused else None
    usage = {
        "input_tokens": input_tokens,
        "input_tokens_details": {"cached_tokens": reply.cached_tokens, "cache_write_tokens": reply.written_tokens},
        "output_tokens": output_tokens,
        "total_tokens": input_tokens + output_tokens,
    }
    head = {"id": "resp_1", "object": "response", "created_at": 1, "model": request.body["model"], "output": []}
    end = {"status": "incomplete", "incomplete_details": {"reason": why}} if why else {"status": "completed"}
    whole = head | end | {"output": items, "usage": usage}
    events = [{"type": "response.created", "response": head}]
    for index, item in enumerate(items):
        at = {"output_index": index, "item_id": item["id"], "content_index": 0}
        kind, text, empty = {
            "message": ("output_text", reply.text, {"content": []}),
            "function_call": ("function_call_arguments", item.get("arguments"), {"arguments": ""}),
        }.get(item["type"], ("", "", {}))
        events.append(at | {"type": "response.output_item.added", "item": item | empty})
        events += [at | {"type": f"response.{kind}.delta", "delta": half} for half in _halves(text) if half]
        events.append(at | {"type": "response.output_item.done", "item": item})
    events.append({"type": f"response.{whole['status']}", "response": whole})
    return whole, _named(events)


def _gemini(request, reply, calls, input_tokens, output_tokens):
    parts = [{"functionCall": {"name": name, "args": _parsed(arguments)}} for name, arguments in calls]
    if reply.thinking:
        parts[0]["thoughtSignature"] = "signed"
    parts = [{"text": reply.text}] * bool(reply.text) + parts
    end = {"finishReason": "MAX_TOKENS" if reply.cut_off else "SAFETY" if reply.refused else "STOP"} | reply.more
    usage = {
        "promptTokenCount": input_tokens,
        "cachedContentTokenCount": reply.cached_tokens,
        "candidatesTokenCount": output_tokens,
        "totalTokenCount": input_tokens + output_tokens,
    }

    def body(parts, end):
        return {"candidates": [{"content": {"role": "model", "parts": parts}} | end], "usageMetadata": usage}

    chunks = [*(body([part], {}) for part in parts), body([{"text": ""}], end)]
    return body(parts, end), [f"data: {json.dumps(chunk)}" for chunk in chunks]


def _named(events):
    return [f"event: {event['type']}\ndata: {json.dumps(event)}" for event in events]


def _anthropic(request, reply, calls, input_tokens, output_tokens):
    stop = "max_tokens" if reply.cut_off else "refusal" if reply.refused else "tool_use" if calls else "end_turn"
    usage = {
        "input_tokens": input_tokens - reply.cached_tokens - reply.written_tokens,
        "cache_read_input_tokens": reply.cached_tokens,
        "cache_creation_input_tokens": reply.written_tokens,
        "output_tokens": output_tokens,
    }
    blocks = [({"type": "text", "text": ""}, "text_delta", "text", reply.text)] if reply.text else []
    if reply.searched:
        start = {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {}}
        blocks.insert(0, (start, "input_json_delta", "partial_json", json.dumps({"query": reply.searched})))
    if reply.thinking:
        blocks.insert(0, ({"type": "thinking", "thinking": ""}, "thinking_delta", "thinking", reply.thinking))
    for n, (name, arguments) in enumerate(calls):
        start = {"type": "tool_use", "id": f"toolu_{request.turn}_{n}", "name": name, "input": {}}
        blocks.append((start, "input_json_delta", "partial_json", arguments))
    head = {"id": "scripted", "type": "message", "role": "assistant", "model": request.body["model"]}
    events = [{"type": "message_start", "message": head | {"content": [], "usage": usage | {"output_tokens": 1}}}]
    content = []
    for index, (start, kind, key, text) in enumerate(blocks):
        content.append(start | ({"input": _parsed(text)} if key == "partial_json" else {key: text}))
        events.append({"type": "content_block_start", "index": index, "content_block": start})
        events += [
            {"type": "content_block_delta", "index": index, "delta": {"type": kind, key: h}} for h in _halves(text)
        ]
        if key == "thinking":
            content[-1]["signature"] = "signed"
            signature = {"type": "signature_delta", "signature": "signed"}
            events.append({"type": "content_block_delta", "index": index, "delta": signature})
        events.append({"type": "content_block_stop", "index": index})
    events.append({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": output_tokens}})
    events.append({"type": "message_stop"})
    whole = head | {"content": content, "stop_reason": stop, "stop_sequence": None, "usage": usage}
    return whole, _named(events)


def _ollama(request, reply, calls, input_tokens, output_tokens):
    tool_calls = [{"function": {"name": name, "arguments": _parsed(arguments)}} for name, arguments in calls]
    message = {"role": "assistant", "content": reply.text or ""} | ({"tool_calls": tool_calls} if calls else {})
    end = {"done": True, "done_reason": "length" if reply.cut_off else "stop"}
    counts = {"prompt_eval_count": input_tokens, "eval_count": output_tokens}
    head = {"model": request.body["model"], "created_at": "2027-01-01T00:00:00Z", "message": message}
    return json.dumps(head | end | counts).encode() + b"\n"


def _parsed(arguments):
    try:
        return json.loads(arguments)
    except ValueError:
        return {}
