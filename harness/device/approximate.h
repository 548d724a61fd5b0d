/* PTX's approximate instructions, with an H100's results to the bit. A NaN may come back as any NaN.
 *
 * The .ftz form of each is the same between flushed sources and a flushed result. */
#pragma once

float approximate_rcp(float a);
float approximate_rsqrt(float a);
float approximate_sqrt(float a);
float approximate_ex2(float a);
float approximate_lg2(float a);
float approximate_sin(float a);
float approximate_cos(float a);
float approximate_tanh(float a);
float approximate_div(float a, float b);
float approximate_div_full(float a, float b);

/* rcp.approx.ftz.f64 and rsqrt.approx.ftz.f64, which read and write only a double's upper half. */
double approximate_rcp_upper(double a);
double approximate_rsqrt_upper(double a);

double approximate_rsqrt_f64(double a);
