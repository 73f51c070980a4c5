# What a whole program meets under `lanewise simulate`.

lanewise_part(runtime/channel USES common/result)
lanewise_part(runtime/order USES simulator/session)
lanewise_part(runtime/report USES runtime/channel simulator/session cuda/frontend)
